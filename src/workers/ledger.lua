-- The sites' paces, and the delays of the clients that share them. Times are in microseconds.

local paces, clients = KEYS[1], KEYS[2]
local operation, client, delay, presence = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
local time = redis.call('TIME')
local now = time[1] * 1000000 + time[2]

local operations = {}

function operations.announce()
  for _, other in ipairs(redis.call('HKEYS', clients)) do
    local expiry = tonumber(redis.call('HGET', clients, other):match('%d+$')) or 0
    if expiry <= now then redis.call('HDEL', clients, other) end
  end
  redis.call('HSET', clients, client, string.format('%.0f %.0f', delay, now + presence))
end

function operations.leave()
  redis.call('HDEL', clients, client)
end

-- Gives the time, the longest delay among the live clients, and the site's pace.
function operations.read(site)
  local longest = delay
  for _, other in ipairs(redis.call('HVALS', clients)) do
    local theirs, expiry = other:match('^(%d+) (%d+)$')
    if theirs and now < tonumber(expiry) then longest = math.max(longest, tonumber(theirs)) end
  end
  return { now, longest, redis.call('HGET', paces, site) or '' }
end

function operations.swap(site, old, new)
  if (redis.call('HGET', paces, site) or '') ~= old then return 0 end
  redis.call('HSET', paces, site, new)
  operations.announce()
  return 1
end

return operations[operation](unpack(ARGV, 5))
