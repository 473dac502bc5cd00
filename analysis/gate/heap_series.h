// A series of heaps, measured once for all of a gate's rules.
#pragma once

#include <map>

#include "analysis/analysis_options.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

struct HeapSeries {
  OwnershipTree tree;
  /// With every root that changed, however little.
  GrowthDiff diff;
  std::shared_ptr<const HolderRules> rules;
  /// By type name. Read along with `defined`.
  std::map<std::string, std::vector<std::string>> base_types;
  /// In any of the heaps. Read only if it was asked for.
  DefinedTypes defined;
  /// Whether garbage was collected just before each heap was taken, so that a stack holds nothing stale.
  bool collected = false;
  Warnings warnings;
  /// Absent if any input knows only the managed heap.
  std::optional<MemoryGrowth> memory;

  size_t rounds() const { return tree.heap_count - 1; }
};

/// Oldest first. A single path stands for both ends.
Result<HeapSeries> measure_series(const std::vector<std::string>& paths, bool with_defined_types,
                                  const AnalysisOptions& options);

/// Fills in `diff` from `tree`.
HeapSeries series_of_tree(OwnershipTree tree);

}  // namespace heaproot
