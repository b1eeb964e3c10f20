-- Reads a batch of sessions, each with its own bookings, those that its message quotes, and its visitor's.
--
-- KEYS:    for each, the session, its caller's guesses and its caller's index.
-- ARGV:    for each, the receipt's field, the prefix of the owner's bookings, the quoted references, and how
--          many to read from the end of the index.
-- Returns: for each, the session's fields, the guesses, pairs of a reference and its record, and those records.

local snapshots = {}
for i = 1, #KEYS / 3 do
  local session_key, guesses, index = unpack(KEYS, 3 * i - 2, 3 * i)
  local receipt_field, prefix, quoted, count = unpack(ARGV, 4 * i - 3, 4 * i)
  local session = redis.call('HMGET', session_key, 'revision', 'conversation', receipt_field, 'references')
  local bookings, indexed = {}, {}
  for reference in string.gmatch((table.remove(session) or '') .. ' ' .. quoted, '%S+') do
    local record = redis.call('GET', prefix .. reference)
    if record then
      table.insert(bookings, { reference, record })
    end
  end
  for _, position in ipairs(count ~= '0' and redis.call('ZRANGE', index, '-' .. count, -1) or {}) do
    local record = redis.call('GET', prefix .. string.match(position, '%S+$'))
    if record then
      table.insert(indexed, record)
    end
  end
  snapshots[i] = { session, quoted ~= '' and redis.call('GET', guesses), bookings, indexed }
end
return snapshots
