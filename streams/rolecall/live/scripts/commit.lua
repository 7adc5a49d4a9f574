-- Stores a batch: the logs, the offset and the outbox, all or none. Redis cannot roll back, so the checks come first.
for _, write in ipairs(request.partitions) do
  for _, id in ipairs(write.created) do
    if redis.call('EXISTS', key('conversation', id)) == 1 then
      return 'taken'
    end
  end
end

for _, write in ipairs(request.partitions) do
  local open, closed = key('open', write.number), key('closed', write.number)
  redis.call('HSET', key('partition', write.number), 'token', token,
    'offset', write.offset, 'timestamp', write.timestamp, 'outbox', cmsgpack.pack(write.outbox))
  for _, id in ipairs(write.created) do
    redis.call('HSET', key('conversation', id), 'home', write.number)
  end
  for _, change in ipairs(write.changes) do
    local id, frame, is_closed = change[1], change[2], change[3]
    if frame ~= '' then
      redis.call('RPUSH', key('log', id), frame)
    end
    if redis.call('ZADD', is_closed and closed or open, now, id) == 1 then
      redis.call('ZREM', is_closed and open or closed, id)
    end
  end
  for _, message in ipairs(write.outbox) do
    local kind, id, value = message[1], message[2], message[3]
    if kind == 'snapshot' or kind == 'labels' then
      redis.call('HSET', key('conversation', id), 'latest', value)
    end
  end
  for _, id in ipairs(write.erased) do
    leave_tombstone(write.number, id, 'erased')
  end
end
return {}
