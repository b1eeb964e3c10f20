-- Put in front of each script that writes findings.

local function add_finding(findings, index, index_size, id, time, record)
  local is_new = redis.call('HSETNX', findings, id, record)
  redis.call('ZADD', index, 'NX', time, string.match(findings, '[^:]*$') .. ' ' .. id)
  redis.call('ZREMRANGEBYRANK', index, 0, -index_size - 1)
  return is_new
end

-- The index lasts as long as the last of its findings.
local function keep_findings(findings, index, lifetime)
  if redis.call('PEXPIRE', findings, lifetime) == 1 and redis.call('PTTL', index) < tonumber(lifetime) then
    redis.call('PEXPIRE', index, lifetime)
  end
end

