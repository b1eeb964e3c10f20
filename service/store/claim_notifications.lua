-- Hands out the notifications that are due, and keeps other replicas off them for a while.
--
-- KEYS:    the keys of the notifications, by their next attempt.
-- ARGV:    how many to take, and for how many seconds.
-- Returns: how many there are, then the records of those taken.

local seconds, microseconds = unpack(redis.call('TIME'))
local now = seconds + microseconds / 1e6

local claimed = {}
for _, key in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, ARGV[1])) do
  local record = redis.call('GET', key)
  if record then
    redis.call('ZADD', KEYS[1], now + ARGV[2], key)
    table.insert(claimed, record)
  else
    redis.call('ZREM', KEYS[1], key)
  end
end
return { redis.call('ZCARD', KEYS[1]), unpack(claimed) }
