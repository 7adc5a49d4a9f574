-- Merges a channel's strays into its queue. Those of each partition, a *strand*, are in order already.
-- Between strands, timestamps are right only to within `request.disorder` milliseconds, since a producer sends each
-- partition's batch on its own. Within that, `seq` decides, and a `close` goes last.
local STRAYS_A_READ = 256
local MOST_PASSED_OVER = 16

-- live/records.py encodes the item. One that cannot be read is released at once, to be rejected.
local function describe(item)
  local is_read, fields = pcall(cjson.decode, item)
  local event = is_read and fields[8] or {}
  return {item = item, timestamp = is_read and fields[4][1] or 0, type = event.type, seq = tonumber(event.seq)}
end

local function strands_of(strays)
  local strands, after = {}, '-inf'
  while true do
    local number = redis.call('ZRANGEBYSCORE', strays, after, '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2]
    if not number then
      return strands
    end
    strands[#strands + 1], after = {key = strays, number = number, read = {}, taken = 0}, '(' .. number
  end
end

-- The stray at this place among those that are left in a strand.
local function peek(strand, place)
  if strand.taken + place > #strand.read and not strand.is_all_read then
    local skipped = #strand.read - strand.taken
    local page = redis.call('ZRANGEBYSCORE', strand.key, strand.number, strand.number, 'LIMIT', skipped, STRAYS_A_READ)
    for _, item in ipairs(page) do
      strand.read[#strand.read + 1] = describe(item)
    end
    strand.is_all_read = #page < STRAYS_A_READ
  end
  return strand.read[strand.taken + place]
end

local function oldest_strand(strands, other_than)
  local oldest, first
  for _, strand in ipairs(strands) do
    local stray = strand ~= other_than and peek(strand, 1)
    if stray and (not first or stray.timestamp < first.timestamp) then
      oldest, first = strand, stray
    end
  end
  return oldest, first
end

-- The first number in a strand that goes on from `last_seq`. Corrections and statements may stand before it.
local function next_seq(strand, last_seq, latest)
  for place = 1, MOST_PASSED_OVER do
    local stray = peek(strand, place)
    if not stray or stray.timestamp > latest or stray.type == 'close' then
      return nil
    elseif stray.seq and stray.seq > last_seq then
      return stray.seq
    end
  end
end

local function begins_next_meeting(stray, last_seq)
  return last_seq and (stray.type == 'open' or (stray.seq and stray.seq <= math.min(1, last_seq)))
end

-- `last_seq` is that of the last utterance since a close: -1 if it had no number, and nil if there was none.
local function next_strand(strands, oldest, last_seq)
  local chosen, first = oldest, peek(oldest, 1)
  local latest = first.timestamp + request.disorder
  if first.type == 'close' then
    local other, second = oldest_strand(strands, oldest)
    local is_near = other and second.timestamp <= latest
    if is_near and second.type ~= 'close' and not begins_next_meeting(second, last_seq) then
      chosen, first = other, second
    end
  end
  local lowest = first.seq
  for _, strand in ipairs(lowest and lowest > (last_seq or -1) + 1 and strands or {}) do
    local seq = next_seq(strand, last_seq or -1, latest)
    if seq and seq < lowest then
      chosen, lowest = strand, seq
    end
  end
  return chosen
end

-- Moves at most `most` strays, of those up to a timestamp and any that must come before them. Returns how many.
local function merge(channel, held_until, most)
  local record, strays = key('channel', channel), key('strays', channel)
  local strands, last_seq, count = strands_of(strays), tonumber(redis.call('HGET', record, 'last_stray')), 0
  local oldest, first = oldest_strand(strands)
  while oldest and first.timestamp <= held_until and count < most do
    local strand = next_strand(strands, oldest, last_seq)
    local stray = peek(strand, 1)
    redis.call('RPUSH', key('queue', channel), stray.item)
    redis.call('ZREM', strays, stray.item)
    strand.taken, count = strand.taken + 1, count + 1
    if stray.type == 'close' then
      last_seq = nil
    elseif stray.type == 'utterance' or stray.type == 'recogniser' then
      last_seq = stray.seq or -1
    end
    oldest, first = oldest_strand(strands)
  end
  redis.call('HSET', record, 'last_stray', last_seq or '')
  return count
end

-- A producer's own timestamps need not rise, so a strand's first is looked at as well as its last.
local function newest_timestamp(strays)
  local newest
  for _, strand in ipairs(strands_of(strays)) do
    for _, command in ipairs({'ZRANGEBYSCORE', 'ZREVRANGEBYSCORE'}) do
      local timestamp = describe(redis.call(command, strays, strand.number, strand.number, 'LIMIT', 0, 1)[1]).timestamp
      newest = math.max(newest or timestamp, timestamp)
    end
  end
  return newest
end

-- Strays are held until all that may have to come before them must have arrived. Returns what is left of `most`.
local function release_strays(number, read_until, most)
  for _, channel in ipairs(redis.call('SMEMBERS', key('scattered', number))) do
    local record = key('channel', channel)
    local held_at, held_until = unpack(redis.call('HMGET', record, 'held_at', 'held_until'))
    if held_at and most > 0 and tonumber(held_at) + request.disorder / 1000 <= read_until then
      local count = merge(channel, tonumber(held_until), most)
      if count > 0 then
        redis.call('SADD', key('queued', number), channel)
      end
      held_at, most = count == most and held_at, most - count
    end
    if not held_at or redis.call('EXISTS', key('strays', channel)) == 0 then
      local newest = newest_timestamp(key('strays', channel))
      if newest then
        redis.call('HSET', record, 'held_at', now, 'held_until', newest)
      else
        redis.call('HDEL', record, 'held_at', 'held_until')
        redis.call('SREM', key('scattered', number), channel)
      end
    end
  end
  return most
end

