// What garbage collections cost a process, how fast it allocates, and whether its heap grows.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/process_trace.h"
#include "traces/gc_history.h"

namespace heaproot {

/// A percentile is taken by nearest rank, so it is a pause that happened. All are 0 if there was none.
struct PauseStatistics {
  size_t count = 0;
  double total_ms = 0;
  double median_ms = 0;
  double p90_ms = 0;
  double p99_ms = 0;
  double longest_ms = 0;
  double percent_of_trace = 0;
};

struct GenerationPauses {
  uint64_t collections = 0;
  double total_ms = 0;
  double longest_ms = 0;
};

struct AllocationRate {
  traces::AllocatedBytes allocated;
  Bytes bytes_per_second = 0;
};

/// The size of the heap after the collections of generation 2, the only ones that leave little but live objects.
struct FullCollectionSizes {
  enum class Course : uint8_t { Unknown, Steady, Varying, Growing, Shrinking };

  size_t collections = 0;
  Bytes first = 0;
  Bytes last = 0;
  /// The slope of the least-squares line. Nothing for a single collection.
  std::optional<int64_t> bytes_per_second;
  Course course = Course::Unknown;
};

struct GcSummary {
  TraceSubject trace;
  /// All that start and end within the trace, in time order.
  std::vector<traces::Collection> collections;
  /// The page of them that was asked for: see `longest_pauses`.
  std::vector<traces::Collection> longest;
  /// How many start within the trace and do not end in it.
  size_t unfinished = 0;
  PauseStatistics pauses;
  std::array<GenerationPauses, traces::kOldestGeneration + 1> generations;
  std::optional<AllocationRate> allocation;
  std::optional<FullCollectionSizes> after_full_collections;
};

Result<GcSummary> summarize_gc(const TraceInput& input, Page longest, const Work& work);

/// Ranks `collections` by their pauses, and returns those on `page` in their original order.
std::vector<traces::Collection> longest_pauses(std::span<const traces::Collection> collections, Page page);

/// Nothing if no collection of generation 2 has a known size.
std::optional<FullCollectionSizes> full_collection_sizes(std::span<const traces::Collection> collections);

}  // namespace heaproot
