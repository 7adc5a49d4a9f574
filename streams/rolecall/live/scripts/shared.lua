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

-- When a channel was last erased, how many parts it then had, and their last date. live/erasures.py reads the same.
local function erasure_of(channel)
  local erasure = redis.call('HGET', key('channel', channel), 'erasure')
  local timestamp, parts, last_date = string.match(erasure or '', '(%S+) (%S+) (%S+)')
  return tonumber(timestamp), tonumber(parts), last_date
end

-- Tells `collect` to look again at what it has of conversations that have expired.
local function note_erasure()
  redis.call('HSET', meta, 'last_erasure', now)
end

-- A rebuild may know less of the recordings that the part held, so the first word on them stands.
local function note_erased_part(channel, number, timestamp, ranges)
  redis.call('HSET', key('channel', channel), 'erased:' .. number, timestamp)
  redis.call('HSETNX', key('channel', channel), 'erased_ranges:' .. number, ranges)
  note_erasure()
end

-- Unless `owner` is the channel's home, the home's worker is made to claim afresh, which empties its cache.
local function erase_channel(channel, timestamp, last_date, owner)
  local erased_at, erased_parts, erased_date = erasure_of(channel)
  if erased_at and tonumber(timestamp) <= erased_at then
    return -- The request is being read again, and what has come since is to stay.
  end
  local record = key('channel', channel)
  local home, parts, state = unpack(redis.call('HMGET', record, 'home', 'parts', 'state'))
  state, parts = state and cjson.decode(state) or {}, math.max(1, tonumber(parts) or 0, erased_parts or 0)
  for number = (erased_parts or 0) + 1, parts do
    delete_part(part_id(channel, number))
  end
  for _, number in ipairs(state.other_parts or {}) do
    delete_part(part_id(channel, number))
    parts = math.max(parts, number)
  end
  for _, field in ipairs(redis.call('HKEYS', key('history', channel))) do
    parts = math.max(parts, tonumber(string.match(field, '%d+')))
  end
  redis.call('UNLINK', record, key('history', channel), key('queue', channel), key('strays', channel))
  redis.call('ZREM', dormant, channel)
  redis.call('HSET', record, 'erased', timestamp)
  note_erasure()
  if last_date then
    local dates = {last_date, state.last_date or '', erased_date or ''}
    table.sort(dates)
    redis.call('HSET', record, 'erasure', timestamp .. ' ' .. parts .. ' ' .. dates[3])
  end
  if home then
    redis.call('SREM', key('queued', home), channel)
    redis.call('SREM', key('scattered', home), channel)
    if tonumber(home) ~= owner then
      redis.call('HDEL', key('partition', home), 'token')
    end
  end
end

-- An erased channel goes on in its next part. To all else that is stored, the erased parts have expired.
local function resume_channel(channel)
  if redis.call('HDEL', key('channel', channel), 'erased') == 1 then
    redis.call('HSET', key('channel', channel), 'expired', (select(2, erasure_of(channel))))
  end
end

