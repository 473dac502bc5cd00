#include "analysis/traces/allocation_sites.h"

#include <algorithm>

#include "analysis/traces/event_names.h"
#include "heapgraph/framework/catalogue.h"

namespace heaproot {

AllocationIndex index_allocations(Allocations allocations) {
  AllocationIndex index{std::move(allocations)};
  for (size_t type = 0; type < index.allocations.types.size(); ++type)
    index.by_match_key.emplace(type_match_key(index.allocations.types[type].name), type);
  return index;
}

std::vector<SampledTypeMatch> match_sampled_types(const AllocationIndex& index,
                                                  std::span<const std::string> held_types) {
  std::vector<SampledTypeMatch> matches;
  for (const std::string& name : held_types) {
    const auto found = index.by_match_key.find(type_match_key(name));
    if (found != index.by_match_key.end()) matches.push_back({name, found->second});
  }
  std::ranges::stable_partition(matches, [](const SampledTypeMatch& match) { return !is_framework_name(match.name); });
  return matches;
}

}  // namespace heaproot
