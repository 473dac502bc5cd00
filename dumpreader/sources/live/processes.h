// What the OS tells about running processes without stopping them. Implemented once per host OS.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

struct DotnetProcess {
  uint32_t pid = 0;
  /// The program's assembly or executable, without its folder and ".dll".
  std::string name;
  /// Empty if it is not a shared runtime, or the process is another user's.
  std::string runtime_version;
  Bytes resident = 0;
};

/// By pid.
std::vector<DotnetProcess> list_dotnet_processes();

/// The one process of that name. Fails if there is none, or more than one.
Result<uint32_t> find_dotnet_process(const std::string& name);

/// Tells a process from a later one with the same id. Nothing if it has ended.
std::optional<uint64_t> process_start_time(uint32_t pid);
std::optional<Bytes> resident_size(uint32_t pid);

tl::unexpected<Error> no_such_process(uint32_t pid);
tl::unexpected<Error> ended_while_read(uint32_t pid);

}  // namespace heaproot
