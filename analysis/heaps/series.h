// Loads a series of heaps of one process, oldest first, into one ownership tree.
#pragma once

#include "analysis/heaps/loaded_heap.h"

namespace heaproot {

struct LoadedSeries {
  OwnershipTree tree;
  /// Of each input, with its path, and then of the series as a whole.
  Warnings warnings;
};

/// Gets each heap while it is loaded, with its position.
using HeapVisitor = std::function<void(size_t, const LoadedHeap&)>;

/// Each path is loaded once. A single one stands for both the first heap and the last.
Result<LoadedSeries> load_series(const std::vector<std::string>& paths, const AnalysisOptions& options,
                                 const HeapVisitor& visit = {});

}  // namespace heaproot
