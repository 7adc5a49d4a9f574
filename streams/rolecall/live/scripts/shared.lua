-- The start of each script that writes under a claim. Every such script replaces the token, so that a stale owner, a
-- repeated call and a Redis that has lost its last writes all show in the same way: the token is not the one expected.
local prefix, token = ARGV[1], ARGV[2]
local request = cmsgpack.unpack(ARGV[3])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6

local function key(kind, name)
  return prefix .. ':' .. kind .. ':' .. name
end

local function leave_tombstone(number, id, why)
  local conversation = key('conversation', id)
  redis.call('UNLINK', key('log', id), conversation)
  redis.call('ZREM', key('open', number), id)
  redis.call('ZREM', key('closed', number), id)
  redis.call('HSET', conversation, 'gone', why)
  redis.call('EXPIRE', conversation, request.tombstone_seconds)
end

for _, part in ipairs(request.partitions) do
  if redis.call('HGET', key('partition', part.number), 'token') ~= part.token then
    return 'fenced'
  end
end
