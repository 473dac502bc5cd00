// Loads a series of heaps of one process, oldest first, into one ownership tree, and diffs them.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

struct LoadedSeries {
  OwnershipTree tree;
  GrowthDiff diff;
  /// What the diff's shapes may point into.
  std::shared_ptr<const HolderRules> rules;
  /// Of each input, with its path, and then of the series as a whole.
  Warnings warnings;
  /// Absent if any input knows only the managed heap.
  std::optional<MemoryGrowth> memory;
};

/// Gets each heap while it is loaded, with its position.
using HeapVisitor = std::function<void(size_t, const LoadedHeap&)>;

/// Gets the last heap with its owner paths, once the diff is made.
using LastHeapVisitor = std::function<void(const AssignedHeap&, const OwnershipTree&, const GrowthDiff&)>;

/// Each path is loaded once. A single one stands for both the first heap and the last.
Result<LoadedSeries> load_series(const std::vector<std::string>& paths, DiffOptions wanted,
                                 const AnalysisOptions& options, const HeapVisitor& visit = {},
                                 const LastHeapVisitor& visit_last = {});

}  // namespace heaproot
