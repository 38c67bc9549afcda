#!lua
-- Commits the decisions on one snapshot. Returns the sequence of their entry.
--
-- However many holds and charges there are, each kind comes as one value. `raised` has the form of
-- charges, and an amount other than 0 marks a cell that the new decisions raise. An empty record
-- says that deciding again has brought no news, and makes no entry.

local pool_key, reports_key, pools_key, leases_key = unpack(KEYS)
local entry = entry_in_arguments()
local pool, commit_id, read_incarnation, epoch, token, generation, previous_sequence, validity_ms,
  reports_taken, open_holds, answer, answer_digest, waits, holds = unpack(ARGV, 5, 18)
local quota_version, seen_change, topic, fresh_until_ms, recheck_ms, standing, local_charges,
  shared_charges, raised, claims = unpack(ARGV, 19, 28)

local refusal = check_types({'hash', 'list', 'hash', 'hash'}) or check_book_types()
if refusal then
  return refusal
end

local incarnation_id = incarnation()
if incarnation_id ~= read_incarnation then
  return refuse('ABORTED', 'Redis has restarted or failed over since the pool was read')
end

local last_commit_id, last_sequence, decided_generation, newest_generation =
  unpack(redis.call('HMGET', pool_key, 'commit_id', 'sequence', 'decided_generation', 'generation'))
if last_commit_id == commit_id then
  return last_sequence
end

local now_ms = clock_ms()
local lease = parse_lease(redis.call('HGET', leases_key, pool))
if lease.epoch ~= epoch or lease.token ~= token or lease.until_ms <= now_ms then
  return refuse('ABORTED', 'the lease is lost')
end
if (last_sequence or '0') ~= previous_sequence then
  return refuse('ABORTED', 'the pool has had another commit since it was read')
end
-- A newer snapshot is no obstacle, or a fast producer would starve its worker.
if is_less(generation, decided_generation or '0') then
  return refuse('ABORTED', 'a newer generation has been decided')
end
for digest in string.gmatch(entry.inputs, '%x+') do
  if check_input(digest, '') then
    return refuse('ABORTED', 'the snapshot or its policy is no longer stored')
  end
end

local function conflict(cause)
  redis.call('HINCRBY', key('quota'), 'conflicts', 1)
  return refuse('CONFLICT', cause)
end

local version, longest_validity_ms =
  unpack(redis.call('HMGET', key('quota'), 'version', 'validity_ms'))
if (version or '0') ~= quota_version then
  return conflict('the declared quota has changed')
end

local was_awaited = redis.call('SISMEMBER', key('awaited'), pool)
if raised ~= '' and redis.call('SCARD', key('awaited')) > was_awaited then
  return conflict('shared quota is closed')
end

local old_share = parse_share(redis.call('HGET', key('shares'), pool))
local has_released = replace_charges(old_share.charges, shared_charges)
for _, queue, cell, used, planned in charges_in(raised) do
  local full = (used ~= '0' and node_past_limit('q' .. queue, cell, 'used')) or
    (planned ~= '0' and node_past_limit('q' .. queue, cell, 'planned'))
  if full then
    return conflict('another pool has taken the quota of ' .. full)
  end
end

local function write_decisions()
  local valid_until_ms = validity_ms == '0' and '0' or decimal(now_ms + validity_ms)
  local sequence = append_entry(incarnation_id, pool, now_ms, valid_until_ms)

  release_generations(pool, function(undecided)
    return not is_less(generation, undecided)
  end)
  redis.call('HSET', pool_key, 'sequence', sequence, 'decided_generation', generation,
    'valid_until_ms', valid_until_ms, 'open_holds', open_holds, 'answer', answer,
    'answer_digest', answer_digest, 'waits', waits, 'holds', holds)
  if reports_taken ~= '0' then
    redis.call('LTRIM', reports_key, reports_taken, -1)
  end
  if generation == newest_generation then
    redis.call('HSET', pools_key, pool, '0')
  end
  if tonumber(validity_ms) > tonumber(longest_validity_ms or 0) then
    redis.call('HSET', key('quota'), 'validity_ms', validity_ms)
  end
  return sequence
end

local function set_or_delete(hash, value)
  if value == '' then
    redis.call('HDEL', hash, pool)
  else
    redis.call('HSET', hash, pool, value)
  end
end

-- Returns the topic under which other pools must hear of it, if they must.
local function write_share()
  local claims_differ = (redis.call('HGET', key('claims'), pool) or '') ~= claims
  local has_revived = standing ~= 'local' and tonumber(old_share.fresh_until_ms) <= now_ms and
    tonumber(fresh_until_ms) > now_ms

  write_books()
  redis.call('HSET', pool_key, 'commit_id', commit_id, 'local_charges', local_charges)
  set_or_delete(key('shares'), standing == 'local' and '' or fresh_until_ms .. ' ' .. shared_charges)
  if claims_differ then
    set_or_delete(key('claims'), claims)
  end
  if was_awaited == 1 or standing == 'awaited' then
    redis.call(standing == 'awaited' and 'SADD' or 'SREM', key('awaited'), pool)
  end

  -- A pool that is fresh again has its claims back, and can be asked for what it has borrowed.
  if claims_differ or (has_revived and claims ~= '') or
    (was_awaited == 1 and standing ~= 'awaited') then
    return 'claims'
  end
  return (has_released or (has_revived and old_share.charges ~= '')) and 'releases'
end

local sequence = entry.record ~= '' and write_decisions() or last_sequence
local news = write_share()
local seen = tonumber(seen_change)
if news then
  local number = announce_change(news)
  -- A pool has made use of its own release. A change to its claims may give it more to do.
  if news == 'releases' and number == seen + 1 then
    seen = number
  end
end
follow_changes(pool, topic, seen, fresh_until_ms, recheck_ms)
return sequence
