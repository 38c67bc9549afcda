#!lua flags=allow-oom
-- One step of an import. Entries are gathered under keys that start with `import:`, where no reader
-- looks, and the last step renames those. A new import takes over from any other.
--
-- It may run on a full Redis, so that one that has filled it can be discarded. Pieces are written
-- outside it, and are refused there.

-- An importer that is silent for this long has died.
local LAPSE_MS = 60 * 1000
local STREAMS = {'checkpoint', 'journal'}

local import_key, pools_key, imported_pools_key = unpack(KEYS)
local step, id = unpack(ARGV, 5, 6)
local owner, until_ms, entries = unpack(redis.call('HMGET', import_key, 'id', 'until_ms', 'entries'))

local function check_empty()
  if journal_end() ~= '0' or redis.call('EXISTS', pools_key) == 1 then
    return refuse('FAILED_PRECONDITION', 'the ledger is in use, and an import needs an empty one: ' ..
      'another Redis, or another prefix or database in its URL')
  end
end

local function check_owner()
  if owner ~= id then
    return refuse('FAILED_PRECONDITION', 'the import has lapsed, or another has taken over')
  end
  return check_empty()
end

local function renew()
  redis.call('HSET', import_key, 'id', id, 'until_ms', decimal(clock_ms() + LAPSE_MS))
end

-- Returns whether all is gone.
local function discard_some()
  local allows = work_allowance()

  for _, name in ipairs(STREAMS) do
    local stream = key('import:' .. name)
    local entry = first_entry(stream)

    while entry do
      if not allows(entry) then
        return false
      end
      redis.call('XDEL', stream, entry.sequence .. '-0')
      release_entry('import:', entry)
      entry = first_entry(stream)
    end
    redis.call('DEL', stream)
  end
  redis.call('DEL', import_key, imported_pools_key, key('import:lines'), key('import:incarnations'))
  return true
end

-- Each returns 1 once it is done, and 0 if it is to be run again.
local steps = {}

function steps.begin()
  local refusal = check_empty()
  if refusal then
    return refusal
  end

  local is_done = discard_some()
  renew()
  if is_done then
    redis.call('HSET', import_key, 'entries', 0, 'last', 0, 'trimmed_through', ARGV[7], 'end', ARGV[8])
  end
  return is_done and 1 or 0
end

function steps.add()
  local entry, layouts = entry_in_arguments(), {}
  entry.sequence, entry.pool, entry.incarnation, entry.committed_ms, entry.valid_until_ms =
    unpack(ARGV, 7, 11)

  local refusal = check_owner()
  for i = 12, #ARGV, 2 do
    layouts[ARGV[i]] = ARGV[i + 1]
    refusal = refusal or check_input(ARGV[i], ARGV[i + 1])
  end
  if refusal then
    return refusal
  end

  local last, trimmed_through, last_of_all =
    unpack(redis.call('HMGET', import_key, 'last', 'trimmed_through', 'end'))
  if not is_less(last, entry.sequence) or is_less(last_of_all, entry.sequence) then
    return refuse('FAILED_PRECONDITION', 'entry ' .. entry.sequence .. ' is out of order')
  end

  local is_kept = is_less(trimmed_through, entry.sequence)
  store_entry('import:', is_kept and 'journal' or 'checkpoint', entry, layouts)
  if not is_kept then
    extend_line('import:', entry)
  end
  if entry.kind == 'decisions' then
    redis.call('SADD', imported_pools_key, entry.pool)
  end
  redis.call('HSET', key('import:incarnations'), entry.incarnation, entry.sequence)
  redis.call('HSET', import_key, 'last', entry.sequence, 'entries', entries + 1)
  renew()
  return 1
end

local function bring_in(name)
  if redis.call('EXISTS', key('import:' .. name)) == 1 then
    redis.call('RENAME', key('import:' .. name), key(name))
  end
end

function steps.finish()
  local expected, exported_incarnation = unpack(ARGV, 7, 8)
  local refusal = check_owner()
  if refusal then
    return refusal
  end
  if entries ~= expected then
    return refuse('FAILED_PRECONDITION', entries .. ' entries have arrived, of ' .. expected)
  end

  local trimmed_through, last = unpack(redis.call('HMGET', import_key, 'trimmed_through', 'end'))
  local run_id, promotion = server_identity()

  -- A new incarnation, so that consumers of the exported journal go on from where they were, and
  -- hear that its holds are gone.
  begin_incarnation(incarnation(), run_id, promotion)
  redis.call('HSET', key('import:incarnations'), exported_incarnation, last)
  for name, sequence in pairs(read_hash(key('import:incarnations'))) do
    redis.call('HSET', key('incarnations'), name, sequence)
  end
  for _, name in ipairs({'journal', 'checkpoint', 'lines'}) do
    bring_in(name)
  end
  for _, pool in ipairs(redis.call('SMEMBERS', imported_pools_key)) do
    bring_in('entries:' .. pool)
  end
  redis.call('SET', key('sequence'), last)
  redis.call('HSET', key('history'), 'trimmed_through', trimmed_through)
  redis.call('DEL', import_key, imported_pools_key, key('import:incarnations'))
  return 1
end

-- With an empty id, it discards only an import that has lapsed.
function steps.discard()
  if not owner or (owner ~= id and tonumber(until_ms) > clock_ms()) then
    return 1
  end
  redis.call('HSET', import_key, 'id', 'discarded', 'until_ms', 0)
  return discard_some() and 1 or 0
end

return steps[step]()
