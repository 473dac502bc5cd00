// Joins a trace to a heap: which code allocates the types that a growth root or a finding holds. A trace does not say
// which of the sampled objects survived, so the two are matched by the names of types alone.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/traces/allocations.h"

namespace heaproot {

/// Allocations whose types can be looked up by a heap's spelling of their names.
struct AllocationIndex {
  Allocations allocations;
  /// From `type_match_key` to the position in `allocations.types` of the heaviest type with that key.
  std::map<std::string, size_t> by_match_key;
};

AllocationIndex index_allocations(Allocations allocations);

struct SampledTypeMatch {
  /// As the heap spells it.
  std::string name;
  /// A position in `Allocations::types`.
  size_t type = 0;
};

/// Those of `held_types` that the trace sampled, in the given order but with the application's types first: strings
/// and byte arrays are allocated by much code that has nothing to do with a leak.
std::vector<SampledTypeMatch> match_sampled_types(const AllocationIndex& index,
                                                  std::span<const std::string> held_types);

}  // namespace heaproot
