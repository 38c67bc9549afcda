-- When a pool is decided again without a new snapshot.
--
-- Changes to shared quota are numbered. Each pool follows one topic, and notes the number that was
-- current when its worker read the ledger. So a change costs the same however many pools wait, and
-- one that comes between a read and its commit is not missed.

-- Each takes in the changes of those before it.
local TOPICS = {'declaration', 'claims', 'releases'}

local function last_change(topic)
  return tonumber(redis.call('HGET', key('quota'), 'changed:' .. topic) or 0)
end

-- Returns the change's number.
local function announce_change(topic)
  local number, is_concerned = last_change('releases') + 1, false

  for _, each in ipairs(TOPICS) do
    is_concerned = is_concerned or each == topic
    if is_concerned then
      redis.call('HSET', key('quota'), 'changed:' .. each, decimal(number))
    end
  end
  return number
end

-- recheck_ms, unless it is 0, is when to decide again even with no change.
local function follow_changes(pool, topic, seen, fresh_until_ms, recheck_ms)
  redis.call('HSET', key('followers'), pool,
    table.concat({topic, decimal(seen), fresh_until_ms, recheck_ms}, ' '))
end

local function is_due_again(pool, now_ms)
  local topic, seen, fresh_until_ms, recheck_ms =
    string.match(redis.call('HGET', key('followers'), pool) or '', '^(%a+) (%d+) (%d+) (%d+)$')

  if not topic or now_ms >= tonumber(fresh_until_ms) then
    return false
  end
  return tonumber(seen) < last_change(topic) or
    (recheck_ms ~= '0' and now_ms >= tonumber(recheck_ms))
end

