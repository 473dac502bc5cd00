#include "analysis/traces/recorded_trace.h"

#include <fmt/format.h>

#include "base/text.h"

namespace heaproot {

bool EventInventory::wants(const traces::EventType& type) {
  meanings_.insert(type.meaning);
  lowercase_providers_.insert(ascii_lowercase(type.provider));
  return false;
}

Warnings EventInventory::silent_provider_warnings(const std::vector<traces::Provider>& providers) const {
  Warnings warnings;
  for (const traces::Provider& provider : providers) {
    const bool is_built_in =
        provider.name.starts_with("Microsoft-Windows-DotNET") || provider.name.ends_with("TplEventSource");
    if (is_built_in || lowercase_providers_.contains(ascii_lowercase(provider.name))) continue;
    warnings.push_back(
        {"silent_provider", fmt::format("no event came from {}; is it spelt right?", provider.name), false});
  }
  return warnings;
}

}  // namespace heaproot
