-- Reads a batch of sessions, each with its own bookings and those that its message quotes.
--
-- KEYS:    for each, the session and its caller's guesses.
-- ARGV:    for each, the receipt's field, the prefix of the owner's bookings and the quoted references.
-- Returns: for each, the session's fields, the guesses, and pairs of a reference and its record.

local snapshots = {}
for i = 1, #KEYS / 2 do
  local receipt_field, prefix, quoted = unpack(ARGV, 3 * i - 2, 3 * i)
  local session = redis.call('HMGET', KEYS[2 * i - 1], 'revision', 'conversation', receipt_field, 'references')
  local bookings = {}
  for reference in string.gmatch((table.remove(session) or '') .. ' ' .. quoted, '%S+') do
    local record = redis.call('GET', prefix .. reference)
    if record then
      table.insert(bookings, { reference, record })
    end
  end
  snapshots[i] = { session, quoted ~= '' and redis.call('GET', KEYS[2 * i]), bookings }
end
return snapshots
