// Which types a process allocated, and by which call stacks. The runtime samples allocations, so bytes are estimates.
#pragma once

#include <string>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/process_trace.h"
#include "analysis/traces/stack_profile.h"

namespace heaproot {

struct AllocatingStack {
  /// Outermost first, and never empty.
  std::vector<FrameId> frames;
  Weight weight;
  /// The position in `frames` of the code to look at: the innermost method outside the framework, or else the
  /// innermost method, or else the innermost frame.
  size_t blamed = 0;
};

struct AllocatedType {
  /// As a dump spells it.
  std::string name;
  /// As the events spell it.
  std::string event_name;
  Weight weight;
  Bytes large_object_bytes = 0;
  /// Heaviest first, and never empty.
  std::vector<AllocatingStack> stacks;
};

struct Allocations {
  TraceSubject trace;
  /// Whether the samples are the random ones of .NET 10 rather than allocation ticks.
  bool randomized = false;
  FrameNames names;
  /// Heaviest first.
  std::vector<AllocatedType> types;
};

Result<Allocations> read_allocations(const TraceInput& input, const Work& work);

struct AllocationQuery {
  /// Empty for every type.
  std::string pattern;
  Page types;
  /// Whether to fill `AllocationRanking::profile`, which copies every stack.
  bool with_profile = false;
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
