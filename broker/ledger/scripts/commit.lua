#!lua
-- Commits the decisions on one snapshot. Returns the sequence of their entry.
--
-- However many holds there are, they come as one value. The arguments after the named ones are the
-- pool's charges: a cell, then its amounts.

local NAMED_ARGUMENTS = 12
local BATCH = 2000 -- even, and well under the 8,000 values at which unpack() fails

local pool_key, charges_key, reports_key, pools_key, leases_key, journal_key, sequence_key =
  unpack(KEYS)
local pool, commit_id, epoch, token, generation, previous_sequence, validity_ms, reports_taken,
  open_holds, record, answer, holds = unpack(ARGV, 1, NAMED_ARGUMENTS)

local refusal = check_types({'hash', 'hash', 'list', 'hash', 'hash', 'stream', 'string'})
if refusal then
  return refusal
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

local sequence = decimal((redis.call('GET', sequence_key) or 0) + 1)
local valid_until_ms = validity_ms == '0' and '0' or decimal(now_ms + validity_ms)

-- First, because it alone can still fail: on a stream whose ids have run ahead.
redis.call('XADD', journal_key, sequence .. '-0', 'pool', pool, 'committed_ms', decimal(now_ms),
  'valid_until_ms', valid_until_ms, 'record', record)
redis.call('SET', sequence_key, sequence)
redis.call('HSET', pool_key, 'commit_id', commit_id, 'sequence', sequence,
  'decided_generation', generation, 'valid_until_ms', valid_until_ms, 'open_holds', open_holds,
  'answer', answer, 'holds', holds)
redis.call('LTRIM', reports_key, reports_taken, -1)
if generation == newest_generation then
  redis.call('HSET', pools_key, pool, '0')
end

redis.call('DEL', charges_key)
for first = NAMED_ARGUMENTS + 1, #ARGV, BATCH do
  redis.call('HSET', charges_key, unpack(ARGV, first, math.min(first + BATCH - 1, #ARGV)))
end
return sequence
