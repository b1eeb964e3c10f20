-- Hands out the unsettled bookings that are due, and puts each off until its next attempt.
--
-- KEYS:    the outbox by next attempt, and by age.
-- ARGV:    how many to take; then, in seconds, the first wait, its growth with age, and the longest.
-- Returns: the outbox's size, since when its oldest has waited, then pairs of a key and its record.

local due, since = unpack(KEYS)
local limit, first_wait, growth, longest_wait = unpack(ARGV)
local seconds, microseconds = unpack(redis.call('TIME'))
local now = seconds + microseconds / 1e6

local claimed = {}
for _, key in ipairs(redis.call('ZRANGEBYSCORE', due, '-inf', now, 'LIMIT', 0, limit)) do
  local record = redis.call('GET', key)
  if record then
    local age = math.max(now - (redis.call('ZSCORE', since, key) or now), 0)
    redis.call('ZADD', due, now + math.min(first_wait + growth * age, tonumber(longest_wait)), key)
    table.insert(claimed, { key, record })
  else
    redis.call('ZREM', due, key)
    redis.call('ZREM', since, key)
  end
end
return { redis.call('ZCARD', since), redis.call('ZRANGE', since, 0, 0, 'WITHSCORES')[2] or '', unpack(claimed) }
