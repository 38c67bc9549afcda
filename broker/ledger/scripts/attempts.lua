#!lua flags=allow-oom
-- Counts the workers that have died while deciding for a pool; attempts.h has the rules.
-- The step 'begin' returns the name of a clearance, and the others nothing.

local pool_key, leases_key, members_key = unpack(KEYS)
local step, pool, worker, token, alone, suspect_at, set_aside_at = unpack(ARGV)

local newest, crashes, tried, trier = unpack(redis.call('HMGET', pool_key, 'generation', 'crashes',
  'attempt_generation', 'attempt_worker'))
crashes = tonumber(crashes or 0)

if step ~= 'begin' then
  if trier == worker then
    redis.call('HDEL', pool_key, 'attempt_generation', 'attempt_worker')
    if step == 'survive' then
      redis.call('HDEL', pool_key, 'crashes')
    end
  end
  return
end

local lease = parse_lease(redis.call('HGET', leases_key, pool))
if not newest or lease.worker ~= worker or lease.token ~= token then
  return refuse('ABORTED', 'the lease is lost')
end

if trier then
  -- One that is alive has only lost the pool to a newcomer.
  local until_ms = string.match(redis.call('HGET', members_key, trier) or '', '^%d+') or 0
  if trier ~= worker and tonumber(until_ms) <= clock_ms() then
    crashes = crashes + 1
    redis.call('HSET', pool_key, 'crashes', crashes)
  else
    tried = nil
    redis.call('HDEL', pool_key, 'attempt_generation')
  end
  redis.call('HDEL', pool_key, 'attempt_worker')
end

if crashes >= tonumber(set_aside_at) and tried == newest then
  return 'set aside'
end
if crashes >= tonumber(suspect_at) and alone ~= '1' then
  return 'only alone'
end
redis.call('HSET', pool_key, 'attempt_generation', newest, 'attempt_worker', worker)
return 'granted'
