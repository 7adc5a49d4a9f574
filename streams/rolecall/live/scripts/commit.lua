-- Stores a batch: the logs, the offset and the outbox, all or none. Redis cannot roll back, so the checks come first.
local homes = {}
local function is_taken(channel, write)
  local home, erased = unpack(redis.call('HMGET', key('channel', channel), 'home', 'erased'))
  homes[channel] = homes[channel] or tonumber(home) or write.number
  return (erased and erased ~= (write.resumed or {})[channel]) or homes[channel] ~= write.number
end
for _, write in ipairs(request.partitions) do
  for _, channel in ipairs(write.created or {}) do
    if is_taken(channel, write) then
      return 'taken'
    end
  end
  for channel in pairs(write.queued or {}) do
    if is_taken(channel, write) then
      return 'taken'
    end
  end
end

local emptied, evicted = {}, {}

-- What a partition has lost may have been strays of any home. A home is made to claim afresh, which empties its cache.
local function note_lost_strays(write)
  local from, lost_until = tonumber(write.timestamp) and write.timestamp or '0', write.gap_until
  local stored_from, stored_until = unpack(redis.call('HMGET', meta, 'lost_from', 'lost_until'))
  if stored_until and tonumber(from) <= tonumber(stored_until) then
    from = tonumber(from) < tonumber(stored_from) and from or stored_from
    lost_until = tonumber(lost_until) > tonumber(stored_until) and lost_until or stored_until
  end
  redis.call('HSET', meta, 'lost_from', from, 'lost_until', lost_until)
  for home = 0, (tonumber(redis.call('HGET', meta, 'partitions')) or 0) - 1 do
    for _, id in ipairs(home ~= write.number and redis.call('ZRANGE', key('open', home), 0, -1) or {}) do
      local record = key('channel', (split_id(id)))
      if redis.call('HEXISTS', record, 'has_strayed') == 1 and redis.call('HSETNX', record, 'gap', 1) == 1 then
        redis.call('HDEL', key('partition', home), 'token')
      end
    end
  end
end

local function note_gap(write)
  if write.gap_until ~= '0' then
    note_lost_strays(write)
  end
  redis.call('HSET', key('partition', write.number), 'gap_until', write.gap_until)
  for _, id in ipairs(redis.call('ZRANGE', key('open', write.number), 0, -1)) do
    redis.call('HSET', key('channel', (split_id(id))), 'gap', 1)
  end
end

local function store_channels(write)
  for channel, erased in pairs(write.resumed or {}) do
    if redis.call('HGET', key('channel', channel), 'erased') == erased then
      resume_channel(channel)
    end
  end
  for _, each in ipairs(write.channels or {}) do
    local channel, parts, state = each[1], each[2], each[3]
    redis.call('HSET', key('channel', channel), 'home', write.number, 'parts', parts, 'state', state)
    redis.call('HDEL', key('channel', channel), 'gap')
  end
end

local function store_changes(write)
  local open, closed = key('open', write.number), key('closed', write.number)
  for _, change in ipairs(write.changes or {}) do
    local id, frame, is_closed, is_new, is_listed = change[1], change[2], change[3], change[4], change[5]
    if is_new then
      redis.call('UNLINK', key('log', id))
      redis.call('RPUSH', key('log', id), frame)
      redis.call('HSET', key('conversation', id), 'home', write.number)
      redis.call('ZREM', dormant, (split_id(id)))
    elseif frame ~= '' and redis.call('RPUSHX', key('log', id), frame) == 0 then
      evicted[#evicted + 1] = id
    end
    if is_listed and redis.call('ZADD', is_closed and closed or open, now, id) == 1 then
      redis.call('ZREM', is_closed and open or closed, id)
    end
  end
  for _, message in ipairs(write.outbox or {}) do
    local kind, id, value = message[1], message[2], message[3]
    if kind == 'snapshot' or kind == 'labels' then
      redis.call('HSET', key('conversation', id), 'latest', value)
    end
  end
  for id, revision in pairs(write.revisions or {}) do
    redis.call('HSET', key('conversation', id), 'revision', revision)
  end
end

local function store_queues(write)
  for _, each in ipairs(write.dequeued or {}) do
    local channel, count = each[1], each[2]
    redis.call('LTRIM', key('queue', channel), count, -1)
    if redis.call('EXISTS', key('queue', channel)) == 0 then
      redis.call('SREM', key('queued', write.number), channel)
      emptied[#emptied + 1] = channel
    end
  end
  for channel, items in pairs(write.queued or {}) do
    for _, item in ipairs(items) do
      redis.call('RPUSH', key('queue', channel), item)
    end
    redis.call('HSETNX', key('channel', channel), 'home', write.number)
    redis.call('SADD', key('queued', write.number), channel)
  end
end

local function store_strays(write)
  for channel, items in pairs(write.strays or {}) do
    local record = key('channel', channel)
    redis.call('HSETNX', record, 'home', write.number)
    redis.call('HSET', record, 'has_strayed', 1)
    redis.call('SADD', key('scattered', redis.call('HGET', record, 'home')), channel)
    for _, item in ipairs(items) do
      redis.call('ZADD', key('strays', channel), write.number, item)
    end
  end
end

for _, write in ipairs(request.partitions) do
  redis.call('HSET', key('partition', write.number), 'token', token,
    'offset', write.offset, 'timestamp', write.timestamp, 'outbox', cmsgpack.pack(write.outbox or {}))
  if write.gap_until then
    note_gap(write)
  end
  store_channels(write)
  store_changes(write)
  store_queues(write)
end
for _, write in ipairs(request.partitions) do
  store_strays(write)
end
for _, write in ipairs(request.partitions) do
  for id, each in pairs(write.erased_parts or {}) do
    local channel, number = split_id(id)
    delete_part(id)
    note_erased_part(channel, number, each[1], each[2])
    if number == tonumber(redis.call('HGET', key('channel', channel), 'parts')) then
      redis.call('ZADD', dormant, now, channel)
    end
  end
  for channel, each in pairs(write.erased_channels or {}) do
    erase_channel(channel, each[1], each[2], write.number)
  end
end
return {emptied, evicted}
