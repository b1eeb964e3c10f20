-- Adds an incident to a turn that is already stored, unless its session has been erased meanwhile.
--
-- KEYS:    the session, its incidents and the owner's index of them.
-- ARGV:    the turn's field and its revision; by how long incidents outlast a session; the index's size; and
--          the incident's id, time and record.
-- Returns: 1 if the incident is new.

local session, incidents, index = unpack(KEYS)
local exchange_field, revision, extra_lifetime, index_size = unpack(ARGV)
local lifetime = redis.call('PTTL', session) + extra_lifetime
if lifetime <= 0 or not string.find(redis.call('HGET', session, exchange_field) or '', revision, 1, true) then
  return 0
end
local is_new = add_incident(incidents, index, index_size, unpack(ARGV, 5))
keep_incidents(incidents, index, lifetime)
return is_new
