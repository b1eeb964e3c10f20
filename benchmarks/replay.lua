-- Replays dialogues under wrk. Each thread has one connection, and so is one user who waits for each reply.
-- Arguments: a file with a JSON string on each line and a blank line after each dialogue, the request's
-- path and its body with {session} and {text} to be filled, a prefix for session ids, and the first dialogue.

local clients = 0

function setup(thread)
  thread:set("client", clients)
  clients = clients + 1
end

local dialogues, path, body, prefix = { {} }, nil, nil, nil
local played, turn, is_tried = nil, 0, false

function init(args)
  for line in io.lines(args[1]) do
    if line == "" then table.insert(dialogues, {}) else table.insert(dialogues[#dialogues], line) end
  end
  table.remove(dialogues)
  path, body, prefix, played = args[2], args[3], args[4], tonumber(args[5])
end

function request()
  if client == 0 and not is_tried then -- wrk asks its first thread for a request that it never sends
    is_tried = true
    return wrk.format()
  end
  local messages = dialogues[(client * 31 + played) % #dialogues + 1]
  turn = turn + 1
  local values = { session = string.format("%s-%d-%d", prefix, client, played), text = messages[turn] }
  local function filled(template) return (template:gsub("{(%l+)}", values)) end
  if turn == #messages then played, turn = played + 1, 0 end
  return wrk.format("POST", filled(path), { ["Content-Type"] = "application/json" }, filled(body))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    '{"turns": %d, "seconds": %f, "p50_ms": %f, "p99_ms": %f, "errors": %d}',
    summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
