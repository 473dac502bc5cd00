#include "dumpreader/sources/live/processes.h"

#include <fmt/format.h>

#include "base/text.h"

namespace heaproot {

Result<uint32_t> find_dotnet_process(const std::string& name) {
  std::vector<uint32_t> pids;
  for (const DotnetProcess& process : list_dotnet_processes()) {
    const std::string wanted = ascii_lowercase(name);
    const std::string own = ascii_lowercase(process.name);
    if (wanted == own || wanted == own + ".dll" || wanted == own + ".exe") pids.push_back(process.pid);
  }
  if (pids.size() == 1) return pids.front();
  const Hint list{"List the .NET processes.", "heaproot ps"};
  if (pids.empty()) return fail(ErrorCode::NoSuchProcess, fmt::format("no .NET process is named {}", name), {list});
  return fail(ErrorCode::Usage,
              fmt::format("several processes are named {} ({}); choose one with -p", name, fmt::join(pids, ", ")),
              {list});
}

tl::unexpected<Error> ended_while_read(uint32_t pid) {
  return fail(ErrorCode::NoSuchProcess, fmt::format("process {} ended while it was being read", pid),
              {{"If it runs out of memory, take snapshots before that.", "heaproot watch -p PID --threshold 80%"}});
}

tl::unexpected<Error> no_such_process(uint32_t pid) {
  return fail(ErrorCode::NoSuchProcess, fmt::format("there is no process {}, or it has ended", pid),
              {{"List the .NET processes. One in a container has another id here than inside.", "heaproot ps"}});
}

}  // namespace heaproot
