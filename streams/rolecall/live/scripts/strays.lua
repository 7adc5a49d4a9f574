-- Merges a channel's strays into its queue. Those of each partition, a *strand*, are in order already.
-- Between strands, timestamps are right only to within `request.disorder` milliseconds, since a producer sends each
-- partition's batch on its own. Within that, `seq` decides, an `open` goes first and a `close` goes last.
local STRAYS_A_READ = 256
local LOOK_AHEAD = 8
local RECENT = 8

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

-- The strand whose next stray is the oldest, of those up to a timestamp that pass a test.
local function oldest_strand(strands, latest, passes)
  local oldest, first
  for _, strand in ipairs(strands) do
    local stray = peek(strand, 1)
    local is_older = stray and stray.timestamp <= latest and (not first or stray.timestamp < first.timestamp)
    if is_older and (not passes or passes(stray)) then
      oldest, first = strand, stray
    end
  end
  return oldest, first
end

local function of_type(name)
  return function(stray) return stray.type == name end
end

local function is_far_back(stray, highest)
  return stray.seq and stray.seq <= highest - RECENT
end

local function has_first_number(stray)
  return stray.seq and stray.seq <= 1
end

-- The first stray in a strand that goes on from `highest`. Statements and recent corrections may stand before it.
local function next_speech(strand, highest, latest)
  for place = 1, LOOK_AHEAD do
    local stray = peek(strand, place)
    if not stray or stray.timestamp > latest or stray.type == 'close' or is_far_back(stray, highest) then
      return nil
    elseif stray.seq and stray.seq > highest then
      return stray
    end
  end
end

local function lowest_strand(strands, highest, latest)
  local chosen, lowest
  for _, strand in ipairs(strands) do
    local stray = next_speech(strand, highest, latest)
    local is_tied = stray and lowest and stray.seq == lowest.seq
    if stray and (not lowest or stray.seq < lowest.seq or (is_tied and stray.timestamp < lowest.timestamp)) then
      chosen, lowest = strand, stray
    end
  end
  return chosen
end

local function is_next_meeting_near(strands, highest, latest)
  for _, strand in ipairs(strands) do
    for place = 1, LOOK_AHEAD do
      local stray = peek(strand, place)
      if not stray or stray.timestamp > latest then
        break
      elseif stray.type == 'open' or (has_first_number(stray) and stray.seq < highest) then
        return true
      end
    end
  end
end

local function strand_between_meetings(strands, highest, latest)
  return highest >= 0 and oldest_strand(strands, latest, function(stray) return stray.seq == highest + 1 end)
    or oldest_strand(strands, latest, of_type('close'))
    or oldest_strand(strands, latest, of_type('open'))
    or oldest_strand(strands, latest, has_first_number)
end

-- `highest` is the meeting's highest `seq`: -1 if it has none, and nil before a meeting's first stray.
local function next_strand(strands, oldest, highest)
  local first = peek(oldest, 1)
  local latest, is_close = first.timestamp + request.disorder, first.type == 'close'
  local opening = not highest and oldest_strand(strands, latest, of_type('open'))
  if opening then
    return opening
  end
  highest = highest or -1
  local is_earlier = is_far_back(first, highest) or (first.type == 'open' and highest >= 0)
  if (is_close or is_earlier) and is_next_meeting_near(strands, highest, latest) then
    return strand_between_meetings(strands, highest, latest) or oldest
  end
  local is_ahead = is_close or (first.seq and first.seq > highest + 1)
  return is_ahead and lowest_strand(strands, highest, latest)
    or is_close and oldest_strand(strands, latest, function(stray) return stray.type ~= 'close' end)
    or oldest
end

-- Moves at most `most` strays, of those up to a timestamp and any that must come before them. Returns how many.
local function merge(channel, held_until, most)
  local record, strays = key('channel', channel), key('strays', channel)
  local strands, highest, count = strands_of(strays), tonumber(redis.call('HGET', record, 'last_stray')), 0
  local oldest = oldest_strand(strands, held_until)
  while oldest and count < most do
    local strand = next_strand(strands, oldest, highest)
    local stray = peek(strand, 1)
    redis.call('RPUSH', key('queue', channel), stray.item)
    redis.call('ZREM', strays, stray.item)
    strand.taken, count = strand.taken + 1, count + 1
    if stray.type == 'close' then
      highest = nil
    elseif stray.type == 'utterance' or stray.type == 'recogniser' or stray.type == 'open' then
      highest = stray.seq and stray.seq > 1 and math.max(stray.seq, highest or 0) or stray.seq or -1
    end
    oldest = oldest_strand(strands, held_until)
  end
  redis.call('HSET', record, 'last_stray', highest or '')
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

