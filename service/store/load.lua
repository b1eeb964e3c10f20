-- Reads a batch of sessions, each with its own bookings, those that its message quotes, and its visitor's.
--
-- KEYS:    for each, the session, its caller's guesses and its caller's upcoming bookings.
-- ARGV:    for each, the receipt's field, the prefix of the owner's bookings, the quoted references, and for a
--          visitor, the time.
-- Returns: for each, the session's fields, the guesses, pairs of a reference and its record, and those records.

local snapshots = {}
for i = 1, #KEYS / 3 do
  local session_key, guesses, upcoming = unpack(KEYS, 3 * i - 2, 3 * i)
  local receipt_field, prefix, quoted, now = unpack(ARGV, 4 * i - 3, 4 * i)
  local session = redis.call('HMGET', session_key, 'revision', 'conversation', receipt_field, 'references')
  local bookings, visitors = {}, {}
  for reference in string.gmatch((table.remove(session) or '') .. ' ' .. quoted, '%S+') do
    local record = redis.call('GET', prefix .. reference)
    if record then
      table.insert(bookings, { reference, record })
    end
  end
  for _, reference in ipairs(now ~= '' and redis.call('ZRANGEBYSCORE', upcoming, '(' .. now, '+inf') or {}) do
    local record = redis.call('GET', prefix .. reference)
    if record then
      table.insert(visitors, record)
    end
  end
  snapshots[i] = { session, quoted ~= '' and redis.call('GET', guesses), bookings, visitors }
end
return snapshots
