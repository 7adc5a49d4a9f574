-- Reads conversations for the partitions that want them. A log goes only to its home partition.
local prefix = ARGV[1]
local found = {}
for i, wanted in ipairs(cmsgpack.unpack(ARGV[2])) do
  local number, id = wanted[1], wanted[2]
  local home, gone = unpack(redis.call('HMGET', prefix .. ':conversation:' .. id, 'home', 'gone'))
  local frames = tonumber(home) == number and redis.call('LRANGE', prefix .. ':log:' .. id, 0, -1) or {}
  found[i] = {home, gone, frames}
end
return found
