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

-- Returns the entry's sequence. It can fail, on a stream whose ids have run ahead, so it comes
-- before the script's other writes. record is an Entry blob; pool may be empty; the rest are further
-- fields and their values.
local function append_entry(incarnation_id, pool, now_ms, valid_until_ms, record, ...)
  local sequence = decimal(journal_end() + 1)

  redis.call('XADD', key('journal'), sequence .. '-0', 'pool', pool, 'incarnation', incarnation_id,
    'committed_ms', decimal(now_ms), 'valid_until_ms', valid_until_ms, 'record', record, ...)
  redis.call('SET', key('sequence'), sequence)
  return sequence
end

