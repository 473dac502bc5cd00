// Describes a blamed field as a GrowthRoot: its name, path, entries, types and shape. The path and the entries are
// those of the accumulation point.
#pragma once

#include <vector>

#include "heapgraph/diff/accumulation.h"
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
  OwnerPathId path_of_application_type(OwnerPathId accumulation) const;
  OwnerPathId end_of_path(OwnerPathId accumulation) const;
  void add_path(GrowthRoot& root, const Holder& holder, OwnerPathId accumulation) const;
  Series objects_of_type(std::string_view pattern, OwnerPathId blamed) const;
  void add_shape(GrowthRoot& root, const Holder& holder, OwnerPathId accumulation) const;
  std::vector<NameId> add_types(GrowthRoot& root, OwnerPathId blamed) const;

  const OwnershipTree& tree_;
  const Blame& blame_;
  AccumulationFinder finder_;
  RootNames names_;
  /// For each blamed path, those that it is blamed for.
  std::vector<std::vector<OwnerPathId>> members_;
  /// In a sample, to the objects of each path.
  std::vector<BeforeAfter> references_from_other_roots_;
};

}  // namespace heaproot
