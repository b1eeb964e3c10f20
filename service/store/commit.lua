-- Commits a batch of turns, and then a change that belongs to no turn. Redis checks for a full memory only at a
-- script's first write, so a batch is never left half written.
--
-- KEYS and ARGV: as `commit_arguments` in redis_layout.py lays them out, after a deadline in milliseconds.
-- Returns:       Redis's clock, then 1 or 0 for each turn and for the change. Past the deadline, only the clock.

local function reader(list)
  local taken = 0
  return function(count)
    taken = taken + count
    return unpack(list, taken - count + 1, taken)
  end
end

local take_keys, take_values = reader(KEYS), reader(ARGV)
local outbox_due, outbox_since, notifications_due = take_keys(3)
local deadline, session_lifetime, incident_lifetime, guess_lifetime, notification_lifetime = take_values(5)
local first_wait, review_size, replica_now, turn_count = take_values(4)
local seconds, microseconds = unpack(redis.call('TIME'))
local now = seconds + microseconds / 1e6

local function take_change()
  local booking_count, day_count, notification_count = take_values(3)
  local change = { bookings = {}, days = {}, notifications = {} }
  for i = 1, tonumber(booking_count) do
    local booking = {}
    booking.key, booking.upcoming, booking.owner_index, booking.visitor_index = take_keys(4)
    booking.base, booking.record, booking.lifetime, booking.position, booking.since = take_values(5)
    booking.upcoming_until, booking.links_prefix, booking.linked, booking.unlinked = take_values(4)
    change.bookings[i] = booking
  end
  for i = 1, tonumber(day_count) do
    local day = { key = take_keys(1) }
    day.venue, day.base, day.record, day.lifetime = take_values(4)
    change.days[i] = day
  end
  for i = 1, tonumber(notification_count) do
    change.notifications[i] = { key = take_keys(1), record = take_values(1), lifetime = notification_lifetime }
  end
  return change
end

-- Whether each booking or day is stored as its `base`, or as its `record`.
local function are_all(items, version)
  for _, item in ipairs(items) do
    local read = item.venue and { 'HGET', item.key, item.venue } or { 'GET', item.key }
    if (redis.call(unpack(read)) or '') ~= item[version] then
      return false
    end
  end
  return true
end

local function keep(key, lifetime)
  if redis.call('PTTL', key) < tonumber(lifetime) then
    redis.call('PEXPIRE', key, lifetime)
  end
end

-- A set lasts as long as the last of its bookings.
local function add(set, score, member, booking)
  redis.call('ZADD', set, score, member)
  keep(set, booking.lifetime)
end

-- Each addition drops a few of the earliest positions if their bookings have expired, so none pile up.
local function add_to_index(index, booking)
  add(index, 0, booking.position, booking)
  local prefix = string.match(booking.key, '.*:')
  for _, position in ipairs(redis.call('ZRANGE', index, 0, 3)) do
    if redis.call('PTTL', prefix .. string.match(position, '%S+$')) == -2 then
      redis.call('ZREM', index, position)
    end
  end
end

local function write_booking(booking)
  local reference = string.match(booking.position, '%S+$')
  redis.call('SET', booking.key, booking.record, 'PX', booking.lifetime)
  add_to_index(booking.owner_index, booking)
  if booking.visitor_index ~= booking.owner_index then
    add_to_index(booking.visitor_index, booking)
    add(booking.upcoming, booking.upcoming_until, reference, booking)
    redis.call('ZREMRANGEBYSCORE', booking.upcoming, '-inf', replica_now)
  end
  for digest in string.gmatch(booking.linked, '%S+') do
    add(booking.links_prefix .. digest, 0, reference, booking)
  end
  for digest in string.gmatch(booking.unlinked, '%S+') do
    redis.call('ZREM', booking.links_prefix .. digest, reference)
  end
  if booking.since == '' then
    redis.call('ZREM', outbox_due, booking.key)
    redis.call('ZREM', outbox_since, booking.key)
  else
    add(outbox_due, now + first_wait, booking.key, booking)
    add(outbox_since, booking.since, booking.key, booking)
  end
end

local function write(change)
  for _, booking in ipairs(change.bookings) do
    write_booking(booking)
  end
  for _, day in ipairs(change.days) do
    if day.record == '' then
      redis.call('HDEL', day.key, day.venue)
    elseif day.record ~= day.base then
      redis.call('HSET', day.key, day.venue, day.record)
      keep(day.key, day.lifetime)
    end
  end
  for _, notification in ipairs(change.notifications) do
    redis.call('SET', notification.key, notification.record, 'PX', notification.lifetime)
    add(notifications_due, now, notification.key, notification)
  end
end

local function commit_next_turn()
  local session, guesses, upcoming, incidents, review = take_keys(5)
  local base, revision, state, references, exchange_field, exchange, receipt_field, receipt = take_values(8)
  local guess_count, max_upcoming, incident_count = take_values(3)
  local found = { take_values(3 * incident_count) }
  local change = take_change()

  if (redis.call('HGET', session, 'revision') or '') ~= base then
    -- The change may be this very commit, sent again because its reply was lost.
    return redis.call('HGET', session, exchange_field) == exchange
  end
  if max_upcoming ~= '' and redis.call('ZCOUNT', upcoming, '(' .. replica_now, '+inf') > tonumber(max_upcoming) then
    return false
  end
  if not (are_all(change.bookings, 'base') and are_all(change.days, 'base')) then
    return false
  end

  redis.call('HSET', session, 'revision', revision, 'conversation', state, 'references', references,
    exchange_field, exchange)
  redis.call('PEXPIRE', session, session_lifetime)
  if receipt ~= '' then
    redis.call('HSET', session, receipt_field, receipt)
  end
  write(change)
  for i = 1, #found, 3 do
    add_incident(incidents, review, review_size, unpack(found, i, i + 2))
  end
  keep_incidents(incidents, review, incident_lifetime)
  if guess_count ~= '0' and redis.call('INCRBY', guesses, guess_count) == tonumber(guess_count) then
    redis.call('PEXPIRE', guesses, guess_lifetime)
  end
  return true
end

-- An access rule would otherwise stop a turn between its writes. Redis can be asked from version 7.
if redis.acl_check_cmd then
  local arguments = {
    PEXPIRE = { 1 }, SET = { 1 }, INCRBY = { 1 }, PTTL = {}, ZADD = { 1, 1 }, ZREM = { 1 }, ZRANGE = { 0, 1 },
    HSETNX = { 1, 1 }, ZREMRANGEBYRANK = { 0, 1 }, ZREMRANGEBYSCORE = { 0, 1 }, ZCOUNT = { 0, 1 }, HDEL = { 1 },
  }
  for command, rest in pairs(arguments) do
    if not redis.acl_check_cmd(command, outbox_due, unpack(rest)) then
      return redis.error_reply('NOPERM this user may not run ' .. command)
    end
  end
end

local reply = { math.floor(now * 1000) }

-- A Redis that hung runs what it was sent once it wakes, when the client has been told that the turn failed.
if reply[1] <= tonumber(deadline) then
  for _ = 1, tonumber(turn_count) do
    table.insert(reply, commit_next_turn() and 1 or 0)
  end
  local change = take_change()
  if are_all(change.bookings, 'base') and are_all(change.days, 'base') then
    write(change)
  end
  -- It may have been written before, with its reply lost. Its days may have moved on since.
  table.insert(reply, are_all(#change.bookings > 0 and change.bookings or change.days, 'record') and 1 or 0)
end
return reply
