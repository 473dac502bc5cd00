// What to record, as people name it.
#pragma once

#include "base/result.h"

namespace heaproot::traces {

struct Provider {
  std::string name;
  uint64_t keywords = UINT64_MAX;
  /// 1 is critical, and 5 verbose.
  uint32_t level = 5;
  /// "key=value;key=value".
  std::string arguments;
};

/// "Name[:Keywords[:Level[:key=value;...]]],..." as for dotnet-trace. PerfView's "*Name" and "@option" are accepted.
Result<std::vector<Provider>> parse_providers(std::string_view text);

/// "gc", "alloc", "cpu" or "jit", or dotnet-trace's name for one, or several with commas.
Result<std::vector<Provider>> profile_providers(std::string_view names);

/// One of each name, since the runtime heeds no more. An EventSource brings along the provider that tracks activities.
std::vector<Provider> combine_providers(const std::vector<Provider>& providers);

}  // namespace heaproot::traces
