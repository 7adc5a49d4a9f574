-- The start of each script that writes under a claim. Every such script replaces the token, so that a stale owner, a
-- repeated call and a Redis that has lost its last writes all show in the same way: the token is not the one expected.
local token = request.token
for _, partition in ipairs(request.partitions) do
  if redis.call('HGET', key('partition', partition.number), 'token') ~= partition.token then
    return 'fenced'
  end
end

