-- Adds one to a count, which lasts from its first.
--
-- KEYS: the count. ARGV: its lifetime in milliseconds.

local count = redis.call('INCRBY', KEYS[1], 1)
if count == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[1])
end
return count
