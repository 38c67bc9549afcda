#!lua
-- Replaces the declared cohorts and queues, and counts every pool's charges against them. Returns
-- whether the declaration changed, and how many counters did.
--
-- With an empty record it is a repair: the declaration must be the one in force. The arguments after
-- the named ones are the fields and values of the limits.

local NAMED_ARGUMENTS = 6

local pools_key = KEYS[1]
local digest, layout = unpack(ARGV, 5, NAMED_ARGUMENTS)

local is_repair = entry_in_arguments().record == ''
local refusal = check_types({'hash'}) or check_type(key('quota'), 'hash') or
  check_type(key('shares'), 'hash')
if refusal then
  return refusal
end

local is_same = digest == (redis.call('HGET', key('quota'), 'digest') or '')
if digest ~= '' and check_input(digest, layout) then
  return refuse('ABORTED', 'Redis has failed over in mid-call: apply it again')
end
if is_same and digest ~= '' then
  mend_input(digest, layout)
end
if is_repair and not is_same then
  return refuse('ABORTED', 'the declared quota was changed at the same moment')
end
if is_same and not is_repair then
  return {0, 0}
end

local shares, charges_by_pool = read_hash(key('shares')), {}
for _, pool in ipairs(redis.call('HKEYS', pools_key)) do
  charges_by_pool[pool] = parse_share(shares[pool]).charges ..
    (redis.call('HGET', key('pool:' .. pool), 'local_charges') or '')
end

local incarnation_id = incarnation()
if not is_repair then
  append_entry(incarnation_id, '', clock_ms(), '0', {[digest] = layout})
  redis.call('HINCRBY', key('quota'), 'version', 1)
  if digest == '' then
    redis.call('HDEL', key('quota'), 'digest')
    redis.call('DEL', key('awaited'))
  else
    redis.call('HSET', key('quota'), 'digest', digest)
  end
end

local old_counters = check_type(key('counters'), 'hash') and {} or read_hash(key('counters'))
redis.call('DEL', key('limits'), key('counters'))
for i = NAMED_ARGUMENTS + 1, #ARGV, 2 do
  redis.call('HSET', key('limits'), ARGV[i], ARGV[i + 1])
end

-- A pool's next commit says whether it still has a declared queue, and how fresh it is.
for pool, charges in pairs(charges_by_pool) do
  local shared, unshared = {}, {}

  for charge, queue in charges_in(charges) do
    table.insert(redis.call('HEXISTS', key('limits'), 'q' .. queue) == 1 and shared or unshared,
      charge)
  end
  redis.call('HSET', key('pool:' .. pool), 'local_charges', table.concat(unshared))
  if #shared > 0 or (shares[pool] and digest ~= '') then
    replace_charges('', table.concat(shared))
    redis.call('HSET', key('shares'), pool,
      parse_share(shares[pool]).fresh_until_ms .. ' ' .. table.concat(shared))
  else
    redis.call('HDEL', key('shares'), pool)
    redis.call('HDEL', key('claims'), pool)
  end
end
write_books()
announce_change('declaration')

local counters, corrected = read_hash(key('counters')), 0
for name, text in pairs(counters) do
  corrected = corrected + (text ~= old_counters[name] and 1 or 0)
end
for name in pairs(old_counters) do
  corrected = corrected + (counters[name] and 0 or 1)
end
return {is_repair and 0 or 1, corrected}
