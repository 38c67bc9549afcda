-- Who needs which input, and which input needs which piece. Both are counted, and what nothing needs
-- is freed at once. An input is needed by each entry that names it, in the journal or the checkpoint,
-- and by each generation that awaits its decision. pieces.c says what a layout is.

-- About what Redis spends on a key or an entry beside its content, with our counts and indexes.
local OVERHEAD_BYTES = 350

local function count_bytes(change)
  redis.call('HINCRBY', key('history'), 'bytes', change)
end

local function pieces_in(layout)
  return string.gmatch(layout, '[ ,](%x+)')
end

-- Returns a refusal unless retain_input() can make good on these. With an empty layout, the input
-- must be stored already.
local function check_input(digest, layout)
  local is_whole = layout ~= '' or redis.call('EXISTS', key('input:' .. digest)) == 1

  for piece in pieces_in(layout) do
    is_whole = is_whole and redis.call('EXISTS', key('piece:' .. piece)) == 1
  end
  if not is_whole then
    return refuse('ABORTED', 'an input was trimmed, or lost in a failover, in mid-call: try again')
  end
end

local function count_pieces(layout, change)
  for piece in pieces_in(layout) do
    local name = key('piece:' .. piece)
    local uses = redis.call('HINCRBY', key('pieces'), piece, change)

    if change > 0 then
      redis.call('PERSIST', name)
    end
    if uses == 0 or uses == change then
      count_bytes(change * (redis.call('STRLEN', name) + OVERHEAD_BYTES))
    end
    if uses <= 0 then
      redis.call('HDEL', key('pieces'), piece)
      redis.call('DEL', name)
    end
  end
  count_bytes(change * (#layout + OVERHEAD_BYTES))
end

-- A layout that is given replaces the input's last, so storing an input again mends it.
local function retain_input(digest, layout)
  local name = key('input:' .. digest)

  redis.call('HINCRBY', name, 'uses', 1)
  if not layout or layout == '' then
    return
  end

  local last = redis.call('HGET', name, 'layout')
  redis.call('HSET', name, 'layout', layout)
  count_pieces(layout, 1)
  if last then
    count_pieces(last, -1)
  end
end

-- digests has a space between each two.
local function release_inputs(digests)
  for digest in string.gmatch(digests, '%x+') do
    local name = key('input:' .. digest)

    if redis.call('HINCRBY', name, 'uses', -1) <= 0 then
      local layout = redis.call('HGET', name, 'layout')

      redis.call('DEL', name)
      if layout then
        count_pieces(layout, -1)
      end
    end
  end
end

-- For an input that is given again while it is needed. This changes nothing, unless it is damaged.
local function mend_input(digest, layout)
  local was_counted = redis.call('EXISTS', key('input:' .. digest)) == 1

  retain_input(digest, layout)
  release_inputs(was_counted and digest or '')
end

-- Lets go of the inputs of a pool's oldest undecided generations, for as long as
-- is_over(generation, received_ms) says so. After a long outage that takes several calls.
local function release_generations(pool, is_over, most)
  local name = key('undecided:' .. pool)

  for _ = 1, most or 100 do
    local generation, received_ms, digests =
      string.match(redis.call('LINDEX', name, 0) or '', '^(%d+) (%d+) (.*)$')

    if not generation or not is_over(generation, tonumber(received_ms)) then
      return
    end
    redis.call('LPOP', name)
    release_inputs(digests)
  end
end

