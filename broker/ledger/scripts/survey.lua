-- Reads, at one moment, what concerns all pools.
--
-- Returns the incarnation; the time; the journal's end; the quota's version; the number of its last
-- change; when it was closed; the longest validity of any decision; whether the pool, if one is
-- named, is due again; and the awaited pools.
--
-- It has no "#!lua" line, so that it runs on a Redis that is full or takes no writes.

local quota_key = KEYS[1]
local pool, only_reads = unpack(ARGV)

local incarnation_id = only_reads == '1' and (redis.call('HGET', key('incarnation'), 'id') or '') or
  incarnation()
local now_ms = clock_ms()
local version, validity_ms = unpack(redis.call('HMGET', quota_key, 'version', 'validity_ms'))

return {
  incarnation_id,
  decimal(now_ms),
  journal_end(),
  version,
  decimal(last_change('releases')),
  redis.call('HGET', key('incarnation'), 'closed_ms'),
  validity_ms,
  is_due_again(pool, now_ms) and 1 or 0,
  redis.call('SMEMBERS', key('awaited')),
}
