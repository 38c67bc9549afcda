#!lua
-- Makes a stored snapshot its pool's newest. Returns {generation, cursor, policy digest,
-- incarnation}.

-- With no worker, a pool's undecided generations would pile up. Those this old are dropped when a
-- newer one comes.
local UNDECIDED_MS = 10 * 60 * 1000

local pool_key, pools_key, sequence_key, call_key, undecided_key = unpack(KEYS)
local pool, generation, snapshot, policy, policy_inherited, taken_at_ms, now_ms, shadow, skew_ms,
  fingerprint, remember_ms, snapshot_layout, policy_layout = unpack(ARGV)

local refusal = check_types({'hash', 'hash', 'string', 'hash', 'list'}) or
  check_input(snapshot, snapshot_layout) or check_input(policy, policy_layout)
if refusal then
  return refusal
end

-- One that is over serves as well, since nothing has been committed after it.
local incarnation_id = redis.call('HGET', key('incarnation'), 'id') or incarnation()

-- A request that has no idempotency key has no fingerprint.
if fingerprint ~= '' then
  local first = redis.call('HMGET', call_key, 'fingerprint', 'generation', 'cursor', 'policy')
  if first[1] == fingerprint then
    return {first[2], first[3], first[4], incarnation_id}
  elseif first[1] then
    return refuse('ALREADY_EXISTS', 'the idempotency key was used for another request')
  end
end

local last_generation, last_snapshot, last_policy, last_shadow, last_cursor =
  unpack(redis.call('HMGET', pool_key, 'generation', 'snapshot', 'policy', 'shadow', 'cursor'))

if last_generation then
  if policy_inherited == '1' and policy ~= last_policy then
    return refuse('ABORTED', "the pool's policy was changed at the same moment")
  end
  if shadow == '1' and last_shadow == '0' then
    return refuse('FAILED_PRECONDITION', 'the pool is live: give a shadow pool a name of its own')
  end
  if generation == last_generation and snapshot == last_snapshot and policy == last_policy
    and shadow == last_shadow then
    mend_input(snapshot, snapshot_layout)
    return {generation, last_cursor, policy, incarnation_id}
  end
  if generation ~= '0' and not is_less(last_generation, generation) then
    return refuse('FAILED_PRECONDITION',
      'generation ' .. generation .. " is not newer than the pool's, " .. last_generation)
  end
  if last_generation == '9223372036854775807' then
    return refuse('FAILED_PRECONDITION', 'the pool has used the last generation that there is')
  end
end

if generation == '0' then
  redis.call('HINCRBY', pool_key, 'generation', 1)
  generation = redis.call('HGET', pool_key, 'generation')
end

local received_ms = clock_ms()
retain_input(snapshot, snapshot_layout)
retain_input(policy, policy_layout)
release_generations(pool, function(_, its_received_ms)
  return its_received_ms < received_ms - UNDECIDED_MS
end)
redis.call('RPUSH', undecided_key,
  table.concat({generation, decimal(received_ms), snapshot, policy}, ' '))

local cursor = redis.call('GET', sequence_key) or '0'
redis.call('HSET', pool_key, 'generation', generation, 'snapshot', snapshot, 'policy', policy,
  'taken_at_ms', taken_at_ms, 'now_ms', now_ms, 'shadow', shadow, 'skew_ms', skew_ms,
  'received_ms', decimal(received_ms), 'cursor', cursor)
redis.call('HSET', pools_key, pool, generation)
if fingerprint ~= '' then
  redis.call('HSET', call_key, 'fingerprint', fingerprint, 'generation', generation,
    'cursor', cursor, 'policy', policy)
  redis.call('PEXPIRE', call_key, remember_ms)
end
return {generation, cursor, policy, incarnation_id}
