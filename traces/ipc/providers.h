// Providers are the sources of events. This reads the names and profiles by which users choose those to record.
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

/// One such as "alloc" or "requests", or dotnet-trace's name for one, or several with commas.
Result<std::vector<Provider>> profile_providers(std::string_view names);

/// Merges providers of one name, since the runtime uses only one of them. If any is an EventSource, the provider that
/// tracks activities is added.
std::vector<Provider> combine_providers(const std::vector<Provider>& providers);

}  // namespace heaproot::traces
