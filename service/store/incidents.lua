-- Put in front of each script that writes incidents.

local function add_incident(incidents, index, index_size, id, time, record)
  local is_new = redis.call('HSETNX', incidents, id, record)
  redis.call('ZADD', index, 'NX', time, string.match(incidents, '[^:]*$') .. ' ' .. id)
  redis.call('ZREMRANGEBYRANK', index, 0, -index_size - 1)
  return is_new
end

-- The index lasts as long as the last of its incidents.
local function keep_incidents(incidents, index, lifetime)
  if redis.call('PEXPIRE', incidents, lifetime) == 1 and redis.call('PTTL', index) < tonumber(lifetime) then
    redis.call('PEXPIRE', index, lifetime)
  end
end

