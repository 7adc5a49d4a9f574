-- The start of every script. layout.py describes the keys.
local prefix = ARGV[1]
local request = cmsgpack.unpack(ARGV[2])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local meta = prefix .. ':meta'
local dormant = prefix .. ':dormant'

local function key(kind, name)
  return prefix .. ':' .. kind .. ':' .. name
end

-- These two follow engine/part_ids.py.
local function part_id(channel, number)
  return number == 1 and channel or channel .. '~part' .. number
end

local function split_id(id)
  local channel, number = string.match(id, '^(.+)~part([1-9]%d*)$')
  if channel and #number <= 9 then
    return channel, tonumber(number)
  end
  return id, 1
end

local function delete_part(id)
  local conversation = key('conversation', id)
  local home = redis.call('HGET', conversation, 'home')
  redis.call('UNLINK', key('log', id), conversation)
  if home then
    redis.call('ZREM', key('open', home), id)
    redis.call('ZREM', key('closed', home), id)
  end
end

-- Unless `owner` is the channel's home, the home's worker is made to claim afresh, which empties its cache.
local function erase_channel(channel, timestamp, owner)
  local record = key('channel', channel)
  local home, parts, state = unpack(redis.call('HMGET', record, 'home', 'parts', 'state'))
  redis.call('UNLINK', record, key('history', channel), key('queue', channel), key('strays', channel))
  for number = 1, math.max(1, tonumber(parts) or 0) do
    delete_part(part_id(channel, number))
  end
  for _, number in ipairs(state and cjson.decode(state).other_parts or {}) do
    delete_part(part_id(channel, number))
  end
  redis.call('ZREM', dormant, channel)
  redis.call('HSET', record, 'erased', timestamp)
  if home then
    redis.call('SREM', key('queued', home), channel)
    redis.call('SREM', key('scattered', home), channel)
    if tonumber(home) ~= owner then
      redis.call('HDEL', key('partition', home), 'token')
    end
  end
end

