-- The journal's end, and the incarnation: an id that changes whenever Redis may have lost writes.

-- A restart changes the first. A promotion sets the second, which tells of a failover even if it
-- has led back to the same process. Redis also resets that one to zeros, which means nothing.
local function server_identity()
  local info = redis.call('INFO', 'server', 'replication')
  local function field(name)
    local _, last = string.find(info, '\n' .. name .. ':', 1, true)
    return last and string.match(info, '^%w+', last + 1) or ''
  end
  local promotion = field('master_replid2')
  return field('run_id'), string.find(promotion, '[^0]') and promotion, field('role') == 'master'
end

local function journal_end()
  return redis.call('GET', key('sequence')) or '0'
end

local function begin_incarnation(previous, run_id, promotion)
  local now_ms = clock_ms()
  local id = string.sub(redis.sha1hex(run_id .. table.concat(redis.call('TIME'), ' ')), 1, 16)

  -- First, because it needs no memory, and a full Redis stops no script that has begun to write.
  redis.call('DEL', key('awaited'))
  redis.call('HSET', key('incarnation'), 'id', id, 'run_id', run_id, 'promotion', promotion or '')
  if not previous then
    return id
  end

  redis.call('HSET', key('incarnations'), previous, journal_end())
  for pool, text in pairs(read_hash(key('leases'))) do
    redis.call('HSET', key('leases'), pool, (string.gsub(text, '^(%d+) %d+', '%1 0')))
  end
  if redis.call('HEXISTS', key('quota'), 'digest') == 1 then
    redis.call('HSET', key('incarnation'), 'closed_ms', decimal(now_ms))
    for _, pool in ipairs(redis.call('HKEYS', key('shares'))) do
      redis.call('SADD', key('awaited'), pool)
    end
  end
  return id
end

-- The first script to call this on a new server ends all leases, and closes shared quota. That is
-- complete in itself, so a refusal may still follow.
local function incarnation()
  local run_id, promotion, is_primary = server_identity()
  local id, known_run_id, known_promotion =
    unpack(redis.call('HMGET', key('incarnation'), 'id', 'run_id', 'promotion'))
  local is_same_server = run_id == known_run_id and (not promotion or promotion == known_promotion)

  if is_same_server or not is_primary then
    return id or ''
  end
  return begin_incarnation(id, run_id, promotion)
end

-- An entry is a table of these, and its sequence. A script that makes one gets the first four as its
-- first arguments, from script_entry().
local ENTRY_FIELDS =
  {'kind', 'inputs', 'record', 'view', 'pool', 'incarnation', 'committed_ms', 'valid_until_ms'}

local function entry_in_arguments()
  return {kind = ARGV[1], inputs = ARGV[2], record = ARGV[3], view = ARGV[4]}
end

local function entry_bytes(entry)
  return #entry.inputs + #entry.record + #entry.view + #entry.pool + OVERHEAD_BYTES
end

local function add_to_stream(stream, entry)
  local words = {}

  for _, field in ipairs(ENTRY_FIELDS) do
    table.insert(words, field)
    table.insert(words, entry[field])
  end
  redis.call('XADD', stream, entry.sequence .. '-0', unpack(words))
end

-- A pool's decisions by time. Members of one score sort as text, hence the zeros. area is empty, or
-- 'import:'.
local function index_of(area, entry)
  return key(area .. 'entries:' .. entry.pool), string.format('%016.0f', entry.sequence)
end

-- layouts, by digest, are those of inputs that have just been staged.
local function store_entry(area, stream, entry, layouts)
  add_to_stream(key(area .. stream), entry)
  count_bytes(entry_bytes(entry))
  for digest in string.gmatch(entry.inputs, '%x+') do
    retain_input(digest, layouts and layouts[digest])
  end
  if entry.kind == 'decisions' then
    local index, member = index_of(area, entry)
    redis.call('ZADD', index, entry.committed_ms, member)
  end
end

-- Adds the entry of the arguments, and returns its sequence. It can fail, on a stream whose ids have
-- run ahead, so it comes before the script's other writes. pool may be empty.
local function append_entry(incarnation_id, pool, now_ms, valid_until_ms, layouts)
  local entry = entry_in_arguments()

  entry.sequence = decimal(journal_end() + 1)
  entry.pool = pool
  entry.incarnation = incarnation_id
  entry.committed_ms = decimal(now_ms)
  entry.valid_until_ms = valid_until_ms
  store_entry('', 'journal', entry, layouts)
  redis.call('SET', key('sequence'), entry.sequence)
  return entry.sequence
end

