// Which types a process allocated, and by which call stacks. The runtime samples allocations, so bytes are estimates.
#pragma once

#include <string>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/process_trace.h"
#include "analysis/traces/stack_profile.h"
#include "traces/survivor_history.h"

namespace heaproot {

/// Its name is as a dump spells it.
struct AllocatedType : ProfileGroup {
  /// As the events spell it.
  std::string event_name;
  Bytes large_object_bytes = 0;
};

/// Heaviest first. The keys are the events' names, in UTF-16.
std::vector<AllocatedType> name_types(const std::map<std::string, traces::StackWeights>& sampled,
                                      const traces::StackTable& table, FrameNames& names);

struct Allocations {
  TraceSubject trace;
  /// Whether the samples are the random ones of .NET 10 rather than allocation ticks.
  bool randomized = false;
  FrameNames names;
  /// Heaviest first.
  std::vector<AllocatedType> types;
  /// Set if `types` has only what survived: the bytes that no collection has looked at yet.
  std::optional<Bytes> untested_bytes;
};

Result<Allocations> read_allocations(const TraceInput& input, const Work& work);
Allocations all_allocations(TraceSubject subject, const traces::AllocationSamples& samples);
/// Those that have survived a collection, and are not known to have died. `history` must follow its objects.
Allocations surviving_allocations(TraceSubject subject, const traces::SurvivorHistory& history);
std::vector<AllocatedType> types_of_objects(std::span<const traces::SampledObject> objects,
                                            const traces::SurvivorHistory& history, FrameNames& names);

struct AllocationQuery {
  /// Empty for every type.
  std::string pattern;
  Page types;
  /// Whether to fill `AllocationRanking::profile`, which copies every stack.
  bool with_profile = false;
  bool survivors = false;
};

struct AllocationRanking {
  /// With only the matching types that are on the page.
  Allocations listed;
  std::string pattern;
  /// Whether the process has samples at all, matching or not.
  bool has_samples = false;

  // These are about all matching types, on the page or not.
  size_t type_count = 0;
  Weight total;
  std::string heaviest_type;
  Bytes heaviest_bytes = 0;
  /// Each stack has the allocated type as its innermost frame.
  WeightedStacks profile;
};

Result<AllocationRanking> rank_allocations(const TraceInput& input, const AllocationQuery& query, const Work& work);

}  // namespace heaproot
