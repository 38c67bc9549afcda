#!lua flags=allow-oom
-- Moves some of the oldest entries out of the journal, while it is past either bound; 0 is no bound.
-- Returns how many. An entry stays for as long as its decisions may be acted on.

local journal_key, checkpoint_key, history_key, lines_key, pieces_key = unpack(KEYS)
local keep_ms, keep_bytes = tonumber(ARGV[1]), tonumber(ARGV[2])

local refusal = check_types({'stream', 'stream', 'hash', 'hash', 'hash'})
if refusal then
  return refusal
end

local now_ms = clock_ms()

local function is_due(entry)
  local is_too_old = keep_ms > 0 and (tonumber(entry.committed_ms) or 0) < now_ms - keep_ms
  local is_too_large = keep_bytes > 0 and
    tonumber(redis.call('HGET', history_key, 'bytes') or 0) > keep_bytes

  return (is_too_old or is_too_large) and (tonumber(entry.valid_until_ms) or 0) < now_ms
end

local allows, trimmed = work_allowance(), 0
local entry = first_entry(journal_key)
while entry and is_due(entry) and allows(entry) do
  move_to_checkpoint(entry)
  redis.call('HSET', history_key, 'trimmed_through', entry.sequence)
  redis.call('XTRIM', journal_key, 'MINID', entry.sequence .. '-1')
  trimmed = trimmed + 1
  entry = first_entry(journal_key)
end
return trimmed
