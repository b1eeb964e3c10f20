-- Reads an owner's latest incidents, and drops from the index those that have been erased or have expired.
--
-- KEYS:    the index.
-- ARGV:    the prefix of the owner's incidents, and how many to read.
-- Returns: their records, newest first.

local prefix, limit = ARGV[1], tonumber(ARGV[2])
local records = {}
for _, member in ipairs(redis.call('ZREVRANGE', KEYS[1], 0, -1)) do
  local session, id = string.match(member, '(%S+) (%S+)')
  local record = redis.call('HGET', prefix .. session, id)
  if not record then
    redis.call('ZREM', KEYS[1], member)
  elseif #records < limit then
    table.insert(records, record)
  else
    break
  end
end
return records
