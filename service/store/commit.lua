-- Commits a batch of turns. Redis checks for a full memory only at a script's first write, so a batch is
-- never left half written.
--
-- KEYS:    for each turn, its session and then its bookings.
-- ARGV:    the deadline and the two lifetimes in milliseconds, then the values of each turn.
-- Returns: Redis's clock, then 1 or 0 for each turn. Past the deadline, only the clock.

local keys_taken, values_taken = 0, 0

local function take_key()
  keys_taken = keys_taken + 1
  return KEYS[keys_taken]
end

local function take_values(count)
  values_taken = values_taken + count
  return unpack(ARGV, values_taken - count + 1, values_taken)
end

local deadline, session_lifetime, booking_lifetime = take_values(3)

local function commit_next_turn()
  local session = take_key()
  local base, revision, conversation, exchange_field, exchange, receipt_field, receipt, booking_count = take_values(8)
  local bookings, is_reference_taken = {}, false
  for _ = 1, tonumber(booking_count) do
    local key, record, is_new = take_key(), take_values(2)
    bookings[key] = record
    is_reference_taken = is_reference_taken or (is_new == '1' and redis.call('EXISTS', key) == 1)
  end

  if (redis.call('HGET', session, 'revision') or '') ~= base then
    -- The change may be this very commit, sent again because its reply was lost.
    return redis.call('HGET', session, exchange_field) == exchange
  end
  if is_reference_taken then
    return false
  end

  redis.call('HSET', session, 'revision', revision, 'conversation', conversation, exchange_field, exchange)
  redis.call('PEXPIRE', session, session_lifetime)
  if receipt ~= '' then
    redis.call('HSET', session, receipt_field, receipt)
  end
  for key, record in pairs(bookings) do
    redis.call('SET', key, record, 'PX', booking_lifetime)
  end
  return true
end

-- An access rule would otherwise stop a turn between its writes. Redis can be asked from version 7.
if redis.acl_check_cmd and #KEYS > 0 then
  for _, command in ipairs({ 'PEXPIRE', 'SET' }) do
    if not redis.acl_check_cmd(command, KEYS[1], '1') then
      return redis.error_reply('NOPERM this user may not run ' .. command)
    end
  end
end

local seconds, microseconds = unpack(redis.call('TIME'))
local reply = { seconds * 1000 + math.floor(microseconds / 1000) }

-- A Redis that hung runs what it was sent once it wakes, when the client has been told that the turn failed.
if reply[1] <= tonumber(deadline) then
  while keys_taken < #KEYS do
    table.insert(reply, commit_next_turn() and 1 or 0)
  end
end
return reply
