-- Put at the top of every script, after its first line, and followed by the libraries that it needs.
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

local KEY_PREFIX = string.match(KEYS[1], '^{[^}]*}:')

-- Another key of the same ledger, and so of the same hash slot.
local function key(name)
  return KEY_PREFIX .. name
end

-- Returns a refusal if the key exists with another type.
local function check_type(name, wanted)
  local found = redis.call('TYPE', name).ok
  if found ~= 'none' and found ~= wanted then
    return refuse('DATA_LOSS', 'the key ' .. name .. ' is a ' .. found .. ', not a ' .. wanted)
  end
end

-- Likewise; types has the type of each of KEYS.
local function check_types(types)
  for i, wanted in ipairs(types) do
    local refusal = check_type(KEYS[i], wanted)
    if refusal then
      return refusal
    end
  end
end

-- The whole of a hash, as a table.
local function read_hash(name)
  local words, fields = redis.call('HGETALL', name), {}
  for i = 1, #words, 2 do
    fields[words[i]] = words[i + 1]
  end
  return fields
end

-- A lease is stored as "EPOCH UNTIL_MS TOKEN WORKER". No lease reads as one that ran out long ago.
local function parse_lease(text)
  local epoch, until_ms, token, worker = string.match(text or '', '^(%d+) (%d+) (%x+) (.+)$')
  return {epoch = epoch or '0', until_ms = tonumber(until_ms or 0), token = token, worker = worker}
end

