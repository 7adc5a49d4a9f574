-- Reads channels for the partitions that want them. Logs go only to the home, and only if they are short enough.
local count = tonumber(redis.call('HGET', meta, 'partitions')) or math.huge

local function short_logs(channel, parts)
  local logs, bytes = {}, 0
  for number = math.max(1, parts - 1), parts do
    local log, frames = key('log', part_id(channel, number)), {}
    repeat
      local page = redis.call('LRANGE', log, #frames, #frames + request.page - 1)
      for _, frame in ipairs(page) do
        frames[#frames + 1], bytes = frame, bytes + #frame
      end
      if bytes > request.most_bytes then
        return false
      end
    until #page < request.page
    logs[#logs + 1] = {number, frames}
  end
  return logs
end

local found = {}
for i, wanted in ipairs(request.channels) do
  local number, channel = wanted[1], wanted[2]
  local record = key('channel', channel)
  local home, parts = unpack(redis.call('HMGET', record, 'home', 'parts'))
  home, parts = tonumber(home), tonumber(parts)
  if home and home >= count then
    home = home % count
    redis.call('HSET', record, 'home', home)
  end
  if not parts and redis.call('EXISTS', key('log', channel)) == 1 then
    -- The record has been evicted, but the logs tell how many parts there are.
    parts = 1
    while redis.call('EXISTS', key('log', part_id(channel, parts + 1))) == 1 do
      parts = parts + 1
    end
    redis.call('HSET', record, 'parts', parts)
  end
  local is_queued, is_scattered, logs, history = 0, 0, {}, {}
  if not home or home == number then
    is_queued = redis.call('SISMEMBER', key('queued', number), channel)
    is_scattered = redis.call('SISMEMBER', key('scattered', number), channel)
    history = redis.call('HGETALL', key('history', channel))
    logs = (request.for_queue or is_queued + is_scattered == 0) and short_logs(channel, parts or 0)
    local is_indexed = not parts and redis.call('ZSCORE', key('open', number), channel)
    if is_indexed or (is_queued == 1 and redis.call('EXISTS', key('queue', channel)) == 0) then
      redis.call('HSET', record, 'gap', 1)
    end
  end
  found[i] = {redis.call('HGETALL', record), history, is_queued, is_scattered, logs}
end
return found
