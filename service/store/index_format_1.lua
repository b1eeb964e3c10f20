-- Adds bookings of format 1, which have no date and no visitor, to their owners' indices.
--
-- KEYS: bookings of any format.
-- ARGV: the prefix of the indices.

for _, key in ipairs(KEYS) do
  if redis.call('GETRANGE', key, 0, 0) == '\1' then
    local owner, reference = string.match(key, '([^:]*):([^:]*)$')
    local index = ARGV[1] .. owner .. ':'
    local lifetime = math.max(redis.call('PTTL', index), redis.call('PTTL', key))
    -- A full Redis refuses a script only at its first write, and never an expiry. So the owner still gets a list.
    redis.call('PEXPIRE', index, lifetime)
    redis.call('ZADD', index, 0, ' ' .. reference)
    redis.call('PEXPIRE', index, lifetime)
  end
end
