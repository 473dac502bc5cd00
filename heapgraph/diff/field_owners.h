// Growth in a library's private field is the business of the application's field that owns the library's object: the
// DbContext in `AuditWriter._db` owns its change tracker. A field owns what cannot be reached except through it. One
// that only refers to something that the whole process shares, as a logger does, is a bystander.
#pragma once

#include <memory>
#include <unordered_map>

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/ownership/field_graph.h"

namespace heaproot {

/// The application's reference to a library's object.
struct OwningReference {
  /// The path whose last step is the reference: the application's field, or the content of a collection in that field.
  OwnerPathId referrer = kTopPath;
  /// The path to which the library's object is assigned. It is `referrer` unless another path got the object first.
  OwnerPathId referred = kTopPath;
};

class FieldOwners {
 public:
  using UserTest = std::function<bool(const FieldName& user, bool is_only_user)>;

  /// O(paths + shared references).
  explicit FieldOwners(const OwnershipTree& tree);

  /// The owner of the objects of `path`, if they have one. A singleton, or what a library's static holds, is owned only
  /// by a lasting field that refers to it and that `fills_it` accepts.
  std::optional<OwningReference> owner_of(OwnerPathId path, const UserTest& fills_it);

 private:
  struct Referrers {
    /// The application's, the likeliest owner first. One for each field.
    std::vector<OwnerPathId> fields;
    /// Whether the objects are a singleton, or what a library's static refers to.
    bool shared_by_process = false;
  };

  const Referrers& referrers_of(FieldGraph::Node objects);
  bool refers_to_most(OwnerPathId referrer, FieldGraph::Node objects) const;

  const OwnershipTree& tree_;
  std::vector<bool> is_passing_;
  FieldGraph graph_;
  DominatorTree dominators_;
  std::unordered_map<FieldGraph::Node, Referrers> referrers_;
};

}  // namespace heaproot
