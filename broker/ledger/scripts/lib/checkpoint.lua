-- The checkpoint: of the entries that have been trimmed, those that later ones build on.
--
-- Entries form lines: each pool's, the declarations', and the forest's. The checkpoint has the last
-- trimmed entry of each; of the forest's, all since the last that has the whole state.

-- The first entry from `first` on; nil if there is none. A field that is lost reads as empty.
local function first_entry(stream, first, last)
  local item = redis.call('XRANGE', stream, first or '-', last or '+', 'COUNT', 1)[1]
  if not item then
    return nil
  end

  local entry = {sequence = string.match(item[1], '^%d+')}
  for _, field in ipairs(ENTRY_FIELDS) do
    entry[field] = ''
  end
  for i = 1, #item[2], 2 do
    entry[item[2][i]] = item[2][i + 1]
  end
  return entry
end

-- The reverse of store_entry(), but that the entry has left its stream already.
local function release_entry(area, entry)
  count_bytes(-entry_bytes(entry))
  release_inputs(entry.inputs)
  redis.call('ZREM', index_of(area, entry))
end

local function line_of(entry)
  if entry.pool ~= '' then
    return 'pool:' .. entry.pool
  end
  return entry.kind == 'quota' and 'quota' or 'forest'
end

local function extend_line(area, entry)
  local lines, line = key(area .. 'lines'), line_of(entry)

  redis.call('HSET', lines, line, (redis.call('HGET', lines, line) or '') .. ' ' .. entry.sequence)
end

local function drop_line(line)
  for sequence in string.gmatch(redis.call('HGET', key('lines'), line) or '', '%d+') do
    local entry = first_entry(key('checkpoint'), sequence, sequence)

    if entry then
      redis.call('XDEL', key('checkpoint'), sequence .. '-0')
      release_entry('', entry)
    end
  end
  redis.call('HDEL', key('lines'), line)
end

-- The second case is a pool that came with an import, and has not published since.
local function ends_its_line(entry)
  return entry.kind == 'forgotten' or (entry.kind == 'decisions' and
    redis.call('HEXISTS', key('pools'), entry.pool) == 0 and
    redis.call('ZCARD', (index_of('', entry))) <= 1)
end

-- Takes over the journal's oldest entry.
local function move_to_checkpoint(entry)
  if entry.kind ~= 'forest' then
    drop_line(line_of(entry))
  end
  if ends_its_line(entry) then
    release_entry('', entry)
  else
    add_to_stream(key('checkpoint'), entry)
    extend_line('', entry)
  end
end

-- A script that drops entries stops after this much, so that commits get their turn.
local function work_allowance()
  local entries, bytes = 100, 4 * 2 ^ 20

  return function(entry)
    local had_some = entries > 0 and bytes > 0
    entries, bytes = entries - 1, bytes - entry_bytes(entry)
    return had_some
  end
end

