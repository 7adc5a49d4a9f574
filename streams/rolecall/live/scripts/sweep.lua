-- Does what depends on the clock: it deletes what is past retention, releases strays, and lists what is idle.
local function older_than(index, time)
  return redis.call('ZRANGEBYSCORE', index, '-inf', time, 'LIMIT', 0, request.most)
end

-- A channel with events still to be analysed is not idle, and the two parts that they can reach do not expire.
local function at_rest(number, ids, is_closed)
  local resting = {}
  for _, id in ipairs(ids) do
    local channel, part = split_id(id)
    local is_queued = redis.call('SISMEMBER', key('queued', number), channel)
    local is_waiting = is_queued + redis.call('SISMEMBER', key('scattered', number), channel) > 0
    local parts = is_waiting and is_closed and tonumber(redis.call('HGET', key('channel', channel), 'parts'))
    if not is_waiting or (parts and part < parts - 1) then
      resting[#resting + 1] = id
    end
  end
  return resting
end

local function expire(partition, id)
  local channel, number = split_id(id)
  local record = key('channel', channel)
  delete_part(id)
  redis.call('ZREM', key('closed', partition), id)
  local parts, expired = unpack(redis.call('HMGET', record, 'parts', 'expired'))
  parts = tonumber(parts) or 0
  if number <= parts then
    redis.call('HSET', record, 'expired', math.max(number, tonumber(expired) or 0))
  end
  if number >= parts and redis.call('EXISTS', key('log', part_id(channel, math.max(1, parts)))) == 0 then
    redis.call('ZADD', dormant, now, channel)
    if redis.call('EXISTS', key('log', part_id(channel, math.max(1, parts - 1)))) == 0 then
      redis.call('HDEL', record, 'home')
    end
  end
end

-- Until when every partition has been read. Nothing that was published before then can still arrive.
local function watermark()
  local oldest = now
  for number = 0, (tonumber(redis.call('HGET', meta, 'partitions')) or 0) - 1 do
    oldest = math.min(oldest, tonumber(redis.call('HGET', key('partition', number), 'read_until')) or 0)
  end
  return oldest
end

local memory = redis.pcall('INFO', 'memory')
if type(memory) == 'string' and string.find(memory, 'maxmemory_policy:allkeys', 1, true) then
  return 'evicting'
end

local swept = {}
for i, each in ipairs(request.partitions) do
  local partition, open = key('partition', each.number), key('open', each.number)
  -- A full Redis still runs a script whose first write is a deletion.
  redis.call('HDEL', partition, 'outbox')
  local expired = at_rest(each.number, older_than(key('closed', each.number), now - request.retention), true)
  for _, id in ipairs(expired) do
    expire(each.number, id)
  end

  -- Silence counts only while a worker was there to hear it. After a gap, producers get the whole idle time again.
  local since, seen = unpack(redis.call('HMGET', partition, 'watched_since', 'watched_at'))
  if not seen or now - tonumber(seen) > request.longest_gap then
    since = now
  end
  redis.call('HSET', partition, 'token', token, 'passed', each.passed, 'watched_since', since, 'watched_at', now)

  local idle = {}
  if each.behind then
    redis.call('HSET', partition, 'read_until', now - each.behind)
    if tonumber(since) <= now - each.behind - request.idle then
      idle = at_rest(each.number, older_than(open, now - each.behind - request.idle))
    end
  end
  swept[i] = {idle, expired, redis.call('ZCARD', open)}
end

local read_until, strays_left = nil, request.most_strays
for i, each in ipairs(request.partitions) do
  if redis.call('EXISTS', key('scattered', each.number)) == 1 then
    read_until = read_until or watermark()
    strays_left = release_strays(each.number, read_until, strays_left)
  end
  swept[i][4] = redis.call('SMEMBERS', key('queued', each.number))
  swept[i][5] = redis.call('SMEMBERS', key('scattered', each.number))
  swept[i][6] = strays_left == 0 and 1 or 0
end

for _, channel in ipairs(older_than(dormant, now - request.dormant_seconds)) do
  redis.call('UNLINK', key('channel', channel), key('history', channel))
  redis.call('ZREM', dormant, channel)
end
return swept
