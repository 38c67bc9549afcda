#!lua flags=allow-oom
-- Drops all that the ledger has of a pool, except its entries. Returns its shared charges.

local pool_key, reports_key, pools_key, leases_key = unpack(KEYS)
local pool = ARGV[5]

local refusal = check_type(pools_key, 'hash') or check_type(leases_key, 'hash') or
  check_book_types()
if refusal then
  return refusal
end
if redis.call('HEXISTS', pools_key, pool) == 0 then
  return refuse('NOT_FOUND', 'there is no pool "' .. pool .. '"')
end

local charges = parse_share(redis.call('HGET', key('shares'), pool)).charges
replace_charges(charges, '')

append_entry(incarnation(), pool, clock_ms(), '0')
release_generations(pool, function()
  return true
end, math.huge)
write_books()
redis.call('DEL', pool_key, reports_key)
for _, hash in ipairs({pools_key, leases_key, key('shares'), key('claims'), key('followers')}) do
  redis.call('HDEL', hash, pool)
end
redis.call('SREM', key('awaited'), pool)
announce_change('claims')
return charges
