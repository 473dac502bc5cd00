// What grew between heaps, and which field holds it?
#pragma once

#include "analysis/analysis_options.h"
#include "analysis/heaps/series.h"
#include "analysis/page.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

struct DiffQuery {
  /// Two or more, oldest first.
  std::vector<std::string> inputs;
  /// The smallest change to list. Unless given, 1 KB or 0.5% of all growth, whichever is more.
  std::optional<Bytes> smallest;
  /// Of each list of roots. Those that are not on it count in the remainder.
  Page page;
  /// It sees the roots before the page too.
  LastHeapVisitor visit_last;
};

struct DiffAnswer {
  std::vector<std::string> inputs;
  OwnershipTree tree;
  GrowthDiff diff;
  Warnings warnings;
  std::shared_ptr<const HolderRules> rules;
  std::optional<MemoryGrowth> memory;
};

Result<DiffAnswer> diff_heaps(const DiffQuery& query, const AnalysisOptions& options);

}  // namespace heaproot
