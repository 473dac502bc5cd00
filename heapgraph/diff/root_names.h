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
  /// The same, with the library's container after the application's field, or the application's type after a library's
  /// field. `root` lacks only its name.
  std::string of_root(const GrowthRoot& root, const Holder& holder) const;
  /// What its signature is made of. It leaves out the path, the sizes, and where it can, a library's private names.
  std::string identity_of(const GrowthRoot& root, const Holder& holder) const;

 private:
  std::string of_library_field(const Holder& holder) const;
  std::optional<std::string> async_local_beside(OwnerPathId blamed) const;

  const OwnershipTree& tree_;
  /// For each field, the blamed paths that end in it and hold more than a little.
  std::map<FieldName, std::vector<OwnerPathId>> sizeable_;
};

}  // namespace heaproot
