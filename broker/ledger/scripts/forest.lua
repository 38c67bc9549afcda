#!lua
-- Commits one change to MCAD's forest, if the forest is still the one that it was worked out on.
-- Returns the response to remember; or, for a call that has been committed before, the one from then.
--
-- With an empty record nothing has changed, and the script only looks for such an earlier commit.

local forest_key, call_key = unpack(KEYS)
local fingerprint, response, remember_ms, read_sequence, read_digest, state, digest =
  unpack(ARGV, 5)

local refusal = check_types({'hash', 'hash'})
if refusal then
  return refusal
end

local first = redis.call('HMGET', call_key, 'fingerprint', 'response')
if first[1] == fingerprint then
  return first[2]
elseif first[1] then
  return refuse('ALREADY_EXISTS', 'the idempotency key was used for another request')
end
if entry_in_arguments().record == '' then
  return response
end

-- The digest too, because a Redis that has lost writes gives the same sequence out again.
local last = redis.call('HMGET', forest_key, 'sequence', 'digest', 'changes')
if (last[1] or '0') ~= read_sequence or (last[2] or '') ~= read_digest then
  return refuse('ABORTED', 'the forest has changed since it was read')
end

local changes = decimal((last[3] or 0) + 1)
local sequence = append_entry(incarnation(), '', clock_ms(), '0')

redis.call('HSET', forest_key, 'sequence', sequence, 'digest', digest, 'changes', changes,
  'state', state)
redis.call('HSET', call_key, 'fingerprint', fingerprint, 'response', response)
redis.call('PEXPIRE', call_key, remember_ms)
return response
