// The name under which a blamed field is reported. It is the field itself wherever that is enough to find the code.
#pragma once

#include <map>

#include "heapgraph/diff/blame.h"
#include "heapgraph/diff/growth_diff.h"

namespace heaproot {

class RootNames {
 public:
  RootNames(const OwnershipTree& tree, const Blame& blame);

  /// The field, with a field above it if the same field holds much on another path too. Without a field, the root.
  std::string of_path(OwnerPathId path) const;
  /// The same, and for a framework's field also the nearest thing of the application. `root` lacks only its name.
  std::string of_root(const GrowthRoot& root, OwnerPathId accumulation) const;

 private:
  std::optional<std::string> async_local_beside(OwnerPathId blamed) const;

  const OwnershipTree& tree_;
  /// For each field, the blamed paths that end in it and hold more than a little.
  std::map<FieldName, std::vector<OwnerPathId>> sizeable_;
};

}  // namespace heaproot
