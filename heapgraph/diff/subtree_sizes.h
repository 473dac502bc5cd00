// The bytes assigned to each owner path and to all beneath it, in the first and the last heap.
#pragma once

#include <cmath>
#include <ranges>
#include <vector>

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

inline int64_t change_of(BeforeAfter pair) { return static_cast<int64_t>(pair[1] - pair[0]); }
inline double size_of_change(BeforeAfter pair) { return std::abs(static_cast<double>(change_of(pair))); }

/// One member of a path's first and last Measure.
inline BeforeAfter ends_of(const OwnerPath& path, uint64_t Measure::* member) {
  return {path.measures.front().*member, path.measures.back().*member};
}

inline BeforeAfter weight_of(const OwnerPath& path) {
  return {path.measures.front().weight(), path.measures.back().weight()};
}

/// By OwnerPathId, and with native blocks.
inline std::vector<BeforeAfter> subtree_sizes(const OwnershipTree& tree) {
  std::vector<BeforeAfter> sizes(tree.paths.size());
  const std::vector<OwnerPathId> order = tree.subtree(kTopPath);
  for (const OwnerPathId path : std::views::reverse(order)) {
    const BeforeAfter own = weight_of(tree.paths[path]);
    for (size_t end = 0; end < 2; ++end) {
      sizes[path][end] += own[end];
      if (path != kTopPath) sizes[tree.paths[path].parent][end] += sizes[path][end];
    }
  }
  return sizes;
}

}  // namespace heaproot
