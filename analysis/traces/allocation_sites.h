// Joins a trace to a heap: which code allocates what a growth root or a finding holds, by the best evidence at hand.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "analysis/traces/allocations.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

enum class SiteEvidence : uint8_t {
  /// The sampled objects are the root's own.
  OwnObjects,
  /// They have the type of the root's, and survived.
  SurvivingType,
  /// They have the type, and may have died at once.
  Type,
};

struct SampledTypeMatch {
  /// As the heap spells it.
  std::string name;
  AllocatedType type;
  SiteEvidence evidence = SiteEvidence::Type;
};

class AllocationIndex {
 public:
  explicit AllocationIndex(Allocations allocations, traces::SurvivorHistory history = {});
  static Result<AllocationIndex> read(const TraceInput& input, const Work& work);

  const Allocations& allocations() const { return allocations_; }
  bool has_samples() const { return history_.count() > 0; }

  /// Those of `held_types` that the trace sampled, in the given order but with the application's types first: strings
  /// and byte arrays are allocated by much code that has nothing to do with a leak.
  std::vector<SampledTypeMatch> match_types(std::span<const std::string> held_types) const;
  /// For each root, the samples that are its own objects in `last`, the heaviest type first. All are empty unless
  /// the trace followed its objects up to the moment of that heap.
  std::vector<std::vector<SampledTypeMatch>> match_objects(const AssignedHeap& last, const OwnershipTree& tree,
                                                           std::span<const GrowthRoot> roots);

 private:
  traces::SurvivorHistory history_;
  Allocations allocations_;
  /// From `type_match_key` to the position in `allocations_.types` of the heaviest type with that key.
  std::map<std::string, size_t> by_match_key_;
};

}  // namespace heaproot
