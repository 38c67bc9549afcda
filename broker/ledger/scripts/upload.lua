#!lua
-- Adds a part to a message, or finishes the message; KeepPart in service.proto has the rules.
-- Returns 1 if the part is the last, and 0 otherwise.
--
-- An upload has its parts under their numbers, their `count`, how many it `has`, and their `bytes`;
-- or else only `finished`. The index has "UNTIL_MS BYTES" for each unfinished one, by its key.

local index_key, upload_key = unpack(KEYS)
local step, number, count, content, lifetime_ms, size_limit, most_uploads, most_bytes = unpack(ARGV)
local now_ms = clock_ms()

local function drop(name)
  redis.call('DEL', name)
  redis.call('HDEL', index_key, name)
end

-- Keeps the newest of the other uploads, as far as they fit beside this one.
local function make_room(bytes)
  local others = {}
  for name, text in pairs(read_hash(index_key)) do
    local until_ms, size = string.match(text, '^(%d+) (%d+)$')
    if name ~= upload_key then
      table.insert(others, {name = name, until_ms = tonumber(until_ms), bytes = tonumber(size)})
    end
  end
  table.sort(others, function(a, b) return a.until_ms > b.until_ms end)

  for newer, other in ipairs(others) do
    bytes = bytes + other.bytes
    if newer >= tonumber(most_uploads) or bytes > tonumber(most_bytes) or other.until_ms < now_ms then
      drop(other.name)
    end
  end
end

local refusal = check_types({'hash', 'hash'})
if refusal then
  return refusal
end

if step == 'finish' then
  if redis.call('EXISTS', upload_key) == 1 then
    drop(upload_key)
    redis.call('HSET', upload_key, 'finished', 1)
    redis.call('PEXPIRE', upload_key, lifetime_ms)
  end
  return 0
end

if number == '1' then
  drop(upload_key)
end
local finished, known_count, has, bytes =
  unpack(redis.call('HMGET', upload_key, 'finished', 'count', 'has', 'bytes'))
if finished then
  return 0
end
has, bytes = tonumber(has or 0), tonumber(bytes or 0) + #content

if known_count and known_count ~= count then
  return refuse('FAILED_PRECONDITION', 'the earlier parts were of ' .. known_count .. ', not of ' .. count)
end
if tonumber(number) > has + 1 then
  return refuse('FAILED_PRECONDITION', 'part ' .. number .. ' came without part ' .. (has + 1))
end

if tonumber(number) == has + 1 then
  if bytes > tonumber(size_limit) then
    drop(upload_key)
    return refuse('FAILED_PRECONDITION', 'the parts are over the limit of ' .. size_limit .. ' bytes')
  end
  make_room(bytes)
  redis.call('HSET', upload_key, number, content, 'count', count, 'has', number, 'bytes', bytes)
  redis.call('PEXPIRE', upload_key, lifetime_ms)
  redis.call('HSET', index_key, upload_key, decimal(now_ms + lifetime_ms) .. ' ' .. bytes)
end
return number == count and 1 or 0
