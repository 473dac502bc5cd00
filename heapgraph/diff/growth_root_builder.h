// Describes a blamed field as a GrowthRoot: its name, path, entries, types and shape. The path and the entries are
// those of the accumulation point, which is the container at or beneath the field in which things pile up.
#pragma once

#include <vector>

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/diff/root_names.h"

namespace heaproot {

class GrowthRootBuilder {
 public:
  GrowthRootBuilder(const OwnershipTree& tree, const Blame& blame);

  GrowthRoot build(OwnerPathId blamed) const;

 private:
  Bytes error_of(const GrowthRoot& root, OwnerPathId blamed) const;
  Series entries_of(OwnerPathId path) const;
  OwnerPathId heaviest_child(OwnerPathId path) const;
  OwnerPathId accumulation_point(OwnerPathId blamed) const;
  OwnerPathId path_of_application_type(OwnerPathId accumulation) const;
  void add_path(GrowthRoot& root, OwnerPathId accumulation) const;
  std::vector<NameId> add_types(GrowthRoot& root, OwnerPathId blamed) const;
  uint64_t weight(OwnerPathId path) const;

  const OwnershipTree& tree_;
  const Blame& blame_;
  RootNames names_;
  /// For each blamed path, those that it is blamed for.
  std::vector<std::vector<OwnerPathId>> members_;
};

}  // namespace heaproot
