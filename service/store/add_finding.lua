-- Adds a finding to a turn that is already stored, unless its session has been erased meanwhile.
--
-- KEYS:    the session, its findings and the owner's index of them.
-- ARGV:    the turn's field and its revision; by how long findings outlast a session; the index's size; and
--          the finding's id, time and record.
-- Returns: 1 if the finding is new.

local session, findings, index = unpack(KEYS)
local exchange_field, revision, extra_lifetime, index_size = unpack(ARGV)
local lifetime = redis.call('PTTL', session) + extra_lifetime
if lifetime <= 0 or not string.find(redis.call('HGET', session, exchange_field) or '', revision, 1, true) then
  return 0
end
local is_new = add_finding(findings, index, index_size, unpack(ARGV, 5))
keep_findings(findings, index, lifetime)
return is_new
