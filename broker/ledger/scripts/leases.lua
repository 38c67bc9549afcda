#!lua flags=allow-oom
-- Brings a worker's leases in line with the pools that it wants, which follow the named arguments.
-- Returns {pool, epoch, token, due generation} for each lease that it then has.

local NAMED_ARGUMENTS = 3

local leases_key, pools_key = unpack(KEYS)
local worker, fresh_token, lease_ms = unpack(ARGV, 1, NAMED_ARGUMENTS)
local now_ms = clock_ms()

incarnation()

-- The generation that awaits its decision, or is to be decided again; '0' if there is none.
local function due_generation(pool)
  local undecided = redis.call('HGET', pools_key, pool)

  if undecided == '0' and is_due_again(pool, now_ms) then
    return redis.call('HGET', key('pool:' .. pool), 'generation')
  end
  return undecided
end

local function store(pool, lease)
  redis.call('HSET', leases_key, pool,
    table.concat({lease.epoch, decimal(lease.until_ms), lease.token, lease.worker}, ' '))
end

local wanted, held = {}, {}
for i = NAMED_ARGUMENTS + 1, #ARGV do
  local pool = ARGV[i]
  local lease = parse_lease(redis.call('HGET', leases_key, pool))
  local is_free = lease.until_ms <= now_ms
  local generation = due_generation(pool)

  wanted[pool] = true
  if is_free and generation then -- the pool may have just been forgotten
    lease = {epoch = decimal(lease.epoch + 1), token = fresh_token, worker = worker}
  end
  if generation and lease.worker == worker then
    -- A renewal is not written to disk: losing one only makes the lease end sooner.
    redis.set_repl(is_free and redis.REPL_ALL or redis.REPL_NONE)
    lease.until_ms = now_ms + lease_ms
    store(pool, lease)
    held[#held + 1] = {pool, lease.epoch, lease.token, generation}
  end
end

redis.set_repl(redis.REPL_ALL)
local leases = redis.call('HGETALL', leases_key)
for i = 1, #leases, 2 do
  local pool, lease = leases[i], parse_lease(leases[i + 1])
  if lease.worker == worker and lease.until_ms > now_ms and not wanted[pool] then
    lease.until_ms = 0 -- the epoch stays, for the next holder to count on from
    store(pool, lease)
  end
end
return held
