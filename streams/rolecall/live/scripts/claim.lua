-- Takes partitions over. The new token shuts out whoever held them, so what this returns cannot change behind our back.
local format, topic, count, journal_offset =
  unpack(redis.call('HMGET', meta, 'format', 'input_topic', 'partitions', 'journal_offset'))
if (format and format ~= request.format) or (topic and topic ~= request.input_topic) then
  return {format, topic, {}}
end
if (tonumber(journal_offset) or 0) < request.journal_offset then
  return 'fenced'
end
for _, number in ipairs(request.partitions) do
  local indexes = redis.call('EXISTS', key('open', number), key('closed', number))
  if indexes > 0 and redis.call('EXISTS', key('partition', number)) == 0 then
    return 'no offset'
  end
end

-- A full Redis still runs a script whose first write is a deletion. Only an owner can sweep, and so make room.
redis.call('HDEL', meta, 'partitions')
redis.call('HSET', meta, 'format', request.format, 'input_topic', request.input_topic, 'partitions', request.count)

-- The topic has been made again with fewer partitions, so those that remain adopt what the others held.
local function adopt(from, to)
  for _, kind in ipairs({'open', 'closed'}) do
    local members = redis.call('ZRANGE', key(kind, from), 0, -1, 'WITHSCORES')
    for i = 1, #members, 2 do
      redis.call('ZADD', key(kind, to), members[i + 1], members[i])
      redis.call('HSET', key('conversation', members[i]), 'home', to)
      local record = key('channel', (split_id(members[i])))
      redis.call('HSET', record, 'home', to)
      if kind == 'open' then
        redis.call('HSET', record, 'gap', 1)
      end
    end
    redis.call('UNLINK', key(kind, from))
  end
  for _, kind in ipairs({'queued', 'scattered'}) do
    for _, channel in ipairs(redis.call('SMEMBERS', key(kind, from))) do
      redis.call('SADD', key(kind, to), channel)
      redis.call('HSET', key('channel', channel), 'home', to)
    end
    redis.call('UNLINK', key(kind, from))
  end
  local outbox = {}
  for _, number in ipairs({to, from}) do
    local packed = redis.call('HGET', key('partition', number), 'outbox')
    for _, message in ipairs(packed and cmsgpack.unpack(packed) or {}) do
      outbox[#outbox + 1] = message
    end
    redis.call('HDEL', key('partition', number), 'token', 'outbox')
  end
  redis.call('HSET', key('partition', to), 'outbox', cmsgpack.pack(outbox))
end
for number = request.count, (tonumber(count) or 0) - 1 do
  adopt(number, number % request.count)
end

-- Added partitions move keys, so any open conversation may from now on have strays that are lost unseen.
if count and request.count > tonumber(count) then
  for number = 0, count - 1 do
    for _, id in ipairs(redis.call('ZRANGE', key('open', number), 0, -1)) do
      redis.call('HSET', key('channel', (split_id(id))), 'has_strayed', 1)
    end
  end
end

-- An outbox from before an erasure is still there after a failover, or if another partition's worker did the erasing.
local function is_withdrawn(message)
  local kind, id, value = message[1], message[2], message[3]
  local channel, number = split_id(id)
  local record = key('channel', channel)
  local is_erased = redis.call('HEXISTS', record, 'erased') + redis.call('HEXISTS', record, 'erased:' .. number) > 0
  local has_text = kind ~= 'journal' and not string.find(value, '"original":""', 1, true)
  return has_text and (is_erased or number <= (select(2, erasure_of(channel)) or 0))
end

local function without_erased(packed)
  local kept = {}
  for _, message in ipairs(cmsgpack.unpack(packed)) do
    if not is_withdrawn(message) then
      kept[#kept + 1] = message
    end
  end
  return cmsgpack.pack(kept)
end

local states = {}
for i, number in ipairs(request.partitions) do
  local partition = key('partition', number)
  states[i] = redis.call('HMGET', partition, 'token', 'offset', 'timestamp', 'passed', 'gap_until', 'outbox')
  redis.call('HSET', partition, 'token', request.token)
  if states[i][6] then
    states[i][6] = without_erased(states[i][6])
    redis.call('HSET', partition, 'outbox', states[i][6])
  end
end
return {format, topic, states}
