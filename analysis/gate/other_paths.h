// Most objects can be reached in several ways, and a growth root shows one. A path in a budget may have been written
// for another: by an earlier release, for a busy process, or before a field was joined with its owner. Such a path
// still applies, if it is a true way to the same container.
#pragma once

#include <set>

#include "analysis/path_pattern.h"
#include "heapgraph/ownership/field_graph.h"

namespace heaproot {

class OtherPaths {
 public:
  explicit OtherPaths(const OwnershipTree& tree) : tree_(tree) {}

  /// Those of the root's containers that the pattern is a way to. One step of it must be a field that refers to the
  /// container. Those before it must each be a field that leads to that one, and those after it a field or a type
  /// beneath it.
  std::set<OwnerPathId> matching_sources(const PathPattern& pattern, const GrowthRoot& root);

  /// Whether nearly all of the root's growth is in these containers. A small index must not excuse what is beside it.
  bool hold_the_growth(const std::set<OwnerPathId>& sources, const GrowthRoot& root) const;

  /// Whether the pattern's last field is a library's, and is one of the root's containers or a few steps above one. The
  /// first release named such bystanders, and drafted allowances for them.
  bool passes_near(const PathPattern& pattern, const GrowthRoot& root);

 private:
  std::set<OwnerPathId> fields_referring_to(OwnerPathId source) const;
  bool matches(const PathPattern& pattern, OwnerPathId source, const GrowthRoot& root) const;

  const OwnershipTree& tree_;
  /// Made at its first use.
  std::optional<FieldGraph> graph_;
};

}  // namespace heaproot
