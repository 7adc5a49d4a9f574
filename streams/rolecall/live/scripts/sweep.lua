-- Empties outboxes that have been delivered, deletes conversations past retention, and lists those that are idle.
local function older_than(index, time)
  return redis.call('ZRANGEBYSCORE', index, '-inf', time, 'LIMIT', 0, request.most)
end

local swept = {}
for i, part in ipairs(request.partitions) do
  local partition, open = key('partition', part.number), key('open', part.number)
  -- A full Redis still runs a script whose first write is a deletion.
  redis.call('HDEL', partition, 'outbox')
  local expired = older_than(key('closed', part.number), now - request.retention)
  for _, id in ipairs(expired) do
    leave_tombstone(part.number, id, 'expired')
  end

  -- Silence counts only while a worker was there to hear it. After a gap, producers get the whole idle time again.
  local since, seen = unpack(redis.call('HMGET', partition, 'watched_since', 'watched_at'))
  if not seen or now - tonumber(seen) > request.longest_gap then
    since = now
  end
  redis.call('HSET', partition, 'token', token, 'passed', part.passed, 'watched_since', since, 'watched_at', now)

  local idle = {}
  if part.behind and tonumber(since) <= now - part.behind - request.idle then
    idle = older_than(open, now - part.behind - request.idle)
  end
  swept[i] = {idle, expired, redis.call('ZCARD', open)}
end
return swept
