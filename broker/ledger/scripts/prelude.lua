-- Put at the top of every script, after its first line.
--
-- Redis has no rollback, so a script checks all that can fail before its first write. Lua's numbers
-- are doubles: they serve for times and sequences, while generations and amounts stay text.

local function clock_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- tostring() would round to 14 digits.
local function decimal(number)
  return string.format('%.0f', number)
end

-- For whole numbers as text, without signs or leading zeros.
local function is_less(a, b)
  return #a < #b or (#a == #b and a < b)
end

-- status is one of those that the caller knows, such as 'ABORTED'.
local function refuse(status, message)
  return redis.error_reply(status .. ' ' .. message)
end

-- types has the type of each of KEYS. Returns a refusal if a key exists with another.
local function check_types(types)
  for i, wanted in ipairs(types) do
    local found = redis.call('TYPE', KEYS[i]).ok
    if found ~= 'none' and found ~= wanted then
      return refuse('DATA_LOSS', 'the key ' .. KEYS[i] .. ' is a ' .. found .. ', not a ' .. wanted)
    end
  end
end

-- A lease is stored as "EPOCH UNTIL_MS TOKEN WORKER". No lease reads as one that ran out long ago.
local function parse_lease(text)
  local epoch, until_ms, token, worker = string.match(text or '', '^(%d+) (%d+) (%x+) (.+)$')
  return {epoch = epoch or '0', until_ms = tonumber(until_ms or 0), token = token, worker = worker}
end

