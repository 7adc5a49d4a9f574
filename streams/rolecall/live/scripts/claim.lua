-- Takes partitions over. The new token shuts out whoever held them, so what this returns cannot change behind our back.
local prefix, token = ARGV[1], ARGV[2]
local claim = cmsgpack.unpack(ARGV[3])
local meta = prefix .. ':meta'

local format, topic, count = unpack(redis.call('HMGET', meta, 'format', 'input_topic', 'partitions'))
if (format and format ~= claim.format) or (topic and topic ~= claim.input_topic) then
  return {format, topic, {}}
end

count = tonumber(count) or 0
local states = {}
for i, number in ipairs(claim.partitions) do
  local partition = prefix .. ':partition:' .. number
  states[i] = redis.call('HMGET', partition, 'token', 'offset', 'timestamp', 'passed', 'outbox')
  -- A full Redis still runs a script whose first write is a deletion. Only an owner can sweep, and so make room.
  redis.call('HDEL', partition, 'token')
  redis.call('HSET', partition, 'token', token)
  count = math.max(count, number + 1)
end
redis.call('HSET', meta, 'format', claim.format, 'input_topic', claim.input_topic, 'partitions', count)
return {format, topic, states}
