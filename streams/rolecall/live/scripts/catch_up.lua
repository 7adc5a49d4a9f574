-- Takes a stretch of the journal, and keeps whatever in it Redis does not know. It returns how far it now has read.
local stored = tonumber(redis.call('HGET', meta, 'journal_offset')) or 0
if stored ~= request.start then
  return stored
end
-- A full Redis still runs a script whose first write is a deletion.
redis.call('HDEL', meta, 'journal_offset')

local function remember(channel, number, field, value)
  local known = tonumber(redis.call('HGET', key('channel', channel), 'journal_parts')) or 0
  redis.call('HSET', key('channel', channel), 'journal_parts', math.max(known, number))
  redis.call('HSET', key('history', channel), field, value)
  if redis.call('HEXISTS', key('channel', channel), 'parts') == 0 then
    redis.call('ZADD', dormant, now, channel)
  end
end

for _, entry in ipairs(request.entries) do
  local id = entry.conversation_id
  local channel, number = split_id(id)
  local record = key('channel', channel)
  if entry.offset and number > (select(2, erasure_of(channel)) or math.huge) then
    resume_channel(channel)
  end
  local is_erased, is_part_erased, parts, expired =
    unpack(redis.call('HMGET', record, 'erased', 'erased:' .. number, 'parts', 'expired'))
  local is_stored = redis.call('EXISTS', key('log', id)) == 1
  local is_gone = not is_stored and number <= (tonumber(expired) or 0)
  if entry.type == 'erased' and entry.is_whole_channel then
    if entry.last_date or not is_erased then
      erase_channel(channel, entry.timestamp, entry.last_date)
    end
  elseif is_erased then
    -- Nothing of it is kept.
  elseif entry.type == 'erased' then
    if not is_part_erased then
      note_erased_part(channel, number, entry.timestamp, entry.ranges)
    end
  elseif entry.type == 'began' and is_stored then
    if not parts or (number == tonumber(parts) + 1) then
      redis.call('HSET', record, 'parts', number)
    end
  elseif entry.type == 'began' and not is_gone and number > (tonumber(parts) or 0) then
    redis.call('HSETNX', record, 'home', entry.home)
    remember(channel, number, 'began ' .. number, entry.timestamp .. ' ' .. entry.offset .. ' ' .. entry.cut)
  elseif is_gone or is_part_erased then
    -- No more than its beginning is kept.
  elseif entry.type == 'strayed' and not is_stored then
    remember(channel, number, 'strayed ' .. number, entry.timestamp .. ' ' .. entry.offset)
  elseif entry.type == 'uploaded' and not is_stored then
    local value = entry.timestamp .. ' ' .. entry.offset .. ' ' .. entry.received
    remember(channel, number, 'uploaded ' .. number .. ' ' .. entry.digest, value)
  elseif entry.revision then
    if not is_stored or entry.revision > (tonumber(redis.call('HGET', key('conversation', id), 'revision')) or 0) then
      local field = entry.type .. ' ' .. number .. ' ' .. entry.revision
      remember(channel, number, field, entry.timestamp .. ' ' .. (entry.result_id or entry.offset))
    end
  end
end
redis.call('HSET', meta, 'journal_offset', request.stop)
return request.stop
