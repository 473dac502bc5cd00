// The .NET processes that are running on this machine.
#pragma once

#include <vector>

#include "analysis/page.h"
#include "dumpreader/sources/live/processes.h"

namespace heaproot {

struct ProcessList {
  /// Those on the page, by pid.
  std::vector<DotnetProcess> processes;
  size_t total = 0;
};

inline ProcessList list_processes(Page page) {
  const std::vector<DotnetProcess> all = list_dotnet_processes();
  const std::span<const DotnetProcess> listed = page.of(all);
  return {{listed.begin(), listed.end()}, all.size()};
}

}  // namespace heaproot
