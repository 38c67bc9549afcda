#!lua flags=allow-oom
-- Keeps a broker or worker on the list of members, and strikes off those whose time is over.

local members_key, format_key = unpack(KEYS)
local id, member, lifetime_ms, format = unpack(ARGV)

redis.call('SET', format_key, format, 'NX')

-- The list fills again by itself within a second, so it is not worth a write to disk.
redis.set_repl(redis.REPL_NONE)

local now_ms = clock_ms()
redis.call('HSET', members_key, id, decimal(now_ms + lifetime_ms) .. ' ' .. member)

local members = redis.call('HGETALL', members_key)
for i = 1, #members, 2 do
  if tonumber(string.match(members[i + 1], '^%d+') or 0) <= now_ms then
    redis.call('HDEL', members_key, members[i])
  end
end
