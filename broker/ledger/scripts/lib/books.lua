-- The counters of shared quota: for each node of the declared trees and each cell, what all pools
-- use, and what they plan to once their preemptions are through. model/quota.h has the arithmetic.
--
-- A node is "q" or "c", for queue or cohort, and its name. A cell is "\0FLAVOR\0RESOURCE". A charge
-- is a queue, flavor, resource, used and planned amount, each with a zero byte after it.

local SIDES = {'used', 'planned'}

-- Doubles are exact only up to 2^53, so an amount has two limbs, the low one of 12 digits. Only the
-- high one is ever negative.
local LIMB = 1e12
local ZERO = {high = 0, low = 0}

local function amount(text)
  return {high = tonumber(string.sub(text, 1, -13)) or 0, low = tonumber(string.sub(text, -12))}
end

-- Only a counter that was damaged can go below 0.
local function amount_text(a)
  if a.high > 0 then
    return string.format('%.0f%012.0f', a.high, a.low)
  end
  return a.high == 0 and decimal(a.low) or '0'
end

-- a + sign * b
local function add(a, sign, b)
  local low = a.low + sign * b.low
  local carry = math.floor(low / LIMB)
  return {high = a.high + sign * b.high + carry, low = low - carry * LIMB}
end

local function exceeds(a, b)
  return a.high > b.high or (a.high == b.high and a.low > b.low)
end

-- Iterates over the charges in a text: the whole charge, its queue, cell, used and planned amount.
local function charges_in(text)
  return string.gmatch(text, '((%Z*)(%z%Z*%z%Z*)%z(%d+)%z(%d+)%z)')
end

-- A pool's share is the time until which it is fresh, a space, and its charges in declared queues.
local function parse_share(text)
  local fresh_until_ms, charges = string.match(text or '', '^(%d+) (.*)$')
  return {fresh_until_ms = fresh_until_ms or '0', charges = charges or ''}
end

-- The accounts that a script has touched, by node and cell. Changes stay here until write_books().
local accounts = {}

local function account_of(node, cell)
  local name = node .. cell

  if not accounts[name] then
    local parent, terms = unpack(redis.call('HMGET', key('limits'), node, name))
    local kept, ceiling = string.match(terms or '', '^(%d+) (%d+)$')
    local stored = redis.call('HGET', key('counters'), name) or '0 0'
    local used, planned = string.match(stored, '^(%d+) (%d+)$')

    if not used then
      error(refuse('DATA_LOSS', 'a counter of shared quota is damaged: run `berth quota repair`'))
    end
    parent = parent ~= '' and parent
    accounts[name] = {
      parent = parent,
      kept = kept and amount(kept) or ZERO,
      ceiling = ceiling and amount(ceiling) or (not parent and ZERO), -- a root has no more to give
      stored = stored,
      used = amount(used),
      planned = amount(planned),
    }
  end
  return accounts[name]
end

local function excess(account, side)
  return exceeds(account[side], account.kept) and add(account[side], -1, account.kept) or ZERO
end

local function post(node, cell, side, change)
  while node and (change.high ~= 0 or change.low ~= 0) do
    local account = account_of(node, cell)
    local excess_before = excess(account, side)

    account[side] = add(account[side], 1, change)
    change = add(excess(account, side), -1, excess_before)
    node = account.parent
  end
end

-- Takes one text of charges off the books, and puts another on. Returns whether any amount fell.
local function replace_charges(old, new)
  local changes, has_fallen = {}, false

  local function tally(text, sign)
    for _, queue, cell, used, planned in charges_in(text) do
      local change = changes[queue .. cell] or
        {node = 'q' .. queue, cell = cell, used = ZERO, planned = ZERO}

      change.used = add(change.used, sign, amount(used))
      change.planned = add(change.planned, sign, amount(planned))
      changes[queue .. cell] = change
    end
  end

  if old ~= new then
    tally(old, -1)
    tally(new, 1)
  end
  for _, change in pairs(changes) do
    for _, side in ipairs(SIDES) do
      post(change.node, change.cell, side, change[side])
      has_fallen = has_fallen or change[side].high < 0
    end
  end
  return has_fallen
end

-- For a cell that a decision raises: the first node that is past its limit, of those that the rise
-- reaches. What fits in the part that a node keeps back goes no higher.
local function node_past_limit(node, cell, side)
  while node do
    local account = account_of(node, cell)

    if account.ceiling and exceeds(account[side], account.ceiling) then
      return string.sub(node, 2)
    end
    node = exceeds(account[side], account.kept) and account.parent
  end
end

local function write_books()
  for name, account in pairs(accounts) do
    local text = amount_text(account.used) .. ' ' .. amount_text(account.planned)

    if text == '0 0' then
      redis.call('HDEL', key('counters'), name)
    elseif text ~= account.stored then
      redis.call('HSET', key('counters'), name, text)
    end
  end
end

-- The keys that every writer of shares and counters needs.
local function check_book_types()
  return check_type(key('quota'), 'hash') or check_type(key('limits'), 'hash') or
    check_type(key('counters'), 'hash') or check_type(key('shares'), 'hash') or
    check_type(key('claims'), 'hash') or check_type(key('followers'), 'hash') or
    check_type(key('awaited'), 'set')
end

