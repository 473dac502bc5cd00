#include "heapgraph/diff/blame.h"

#include <algorithm>

#include "heapgraph/diff/holders.h"
#include "heapgraph/diff/restarts.h"
#include "heapgraph/diff/shared_owners.h"

namespace heaproot {
namespace {

/// A count explains a change of bytes if it accounts for this share of it. The rest is capacity and varying sizes.
constexpr double kExplainedShare = 0.5;
/// Holders have multiplied beyond doubt if they at least doubled.
constexpr double kDoubledShare = 0.5;
/// Beneath such holders, a field with under a twentieth of their change would be a finding of no use.
constexpr double kMinorFieldOneIn = 20;

class BlameAssigner {
 public:
  explicit BlameAssigner(const OwnershipTree& tree)
      : tree_(tree), blame_{std::vector<OwnerPathId>(tree.paths.size()), subtree_sizes(tree)} {}

  Blame run() {
    for (const OwnerPathId parent : tree_.subtree(kTopPath)) {
      count_objects_of(parent);
      // Subclasses each have a path for a field that they inherit, and the first stands for all.
      std::map<FieldName, OwnerPathId> by_field;
      for (const OwnerPathId path : tree_.paths[parent].children) {
        const OwnerStep& step = tree_.step_of(path);
        if (is_explained_from_above(path)) {
          blame_.blamed[path] = blame_.blamed[parent];
        } else {
          blame_.blamed[path] =
              step.kind == StepKind::Field ? by_field.try_emplace(step.field, path).first->second : path;
        }
      }
    }
    return std::move(blame_);
  }

 private:
  BeforeAfter direct_objects(OwnerPathId path) const { return ends_of(tree_.paths[path], &Measure::direct_objects); }

  /// How many objects there are that have the path's last field.
  BeforeAfter holders(OwnerPathId path) const {
    const OwnerStep& step = tree_.step_of(path);
    const OwnerPathId parent = tree_.paths[path].parent;
    if (step.is_attached()) return direct_objects(parent);
    if (step.kind == StepKind::Content) return direct_objects(path);
    const auto found = objects_of_parent_.find(step.holder);
    return found == objects_of_parent_.end() ? BeforeAfter{} : found->second;
  }

  void count_objects_of(OwnerPathId parent) {
    objects_of_parent_.clear();
    if (tree_.paths[parent].children.empty()) return;
    for (const TypeShare& share : tree_.paths[parent].types) {
      BeforeAfter& count = objects_of_parent_[tree_.types[share.type].identity];
      count = {count[0] + share.count[0], count[1] + share.count[1]};
    }
  }

  /// A library's list of all sorts, such as a scope's disposables, is not to blame for the growth of a cache in it.
  bool is_service_in_list(OwnerPathId path) const {
    const Family family = tree_.step_of(path).content_family;
    const OwnerPathId above = blame_.blamed[tree_.paths[path].parent];
    return (family == Family::MemoryCache || family == Family::Channel) &&
           multiplied_share(direct_objects(path)) == 0 && !tree_.step_of(above).in_application &&
           tree_.paths[above].measures.back().direct_objects == 1;
  }

  bool is_explained_from_above(OwnerPathId path) const {
    const OwnerStep& step = tree_.step_of(path);
    const OwnerPathId parent = tree_.paths[path].parent;
    if (parent == kTopPath) return false;
    // A pool answers for its buffers, and for nothing that it refers to beyond them.
    if (tree_.paths[blame_.blamed[parent]].pool != nullptr) return tree_.paths[path].pool != nullptr;
    if (step.field.empty()) return !is_service_in_list(path);
    const BeforeAfter bytes = blame_.subtree_bytes[path];
    // A field that only points at what others own goes with its holders, if there are many.
    if (bytes == BeforeAfter{}) return std::max(holders(path)[0], holders(path)[1]) > 1;
    if (explains(holders(path), bytes) && explains(direct_objects(path), bytes)) return true;
    // Such as the fields of generated types, which have one instance each however many types there are.
    if (multiplied_share(direct_objects(parent)) >= kDoubledShare &&
        size_of_change(bytes) * kMinorFieldOneIn < size_of_change(blame_.subtree_bytes[parent]))
      return true;
    // The name to give is the application's `_stream` rather than `MemoryStream._buffer`.
    return !step.in_application && tree_.paths[path].pool == nullptr &&
           step.field.declaring_type.starts_with(well_known::kSystemNamespace) &&
           tree_.step_of(blame_.blamed[parent]).in_application && !tree_.step_of(blame_.blamed[parent]).is_service();
  }

  const OwnershipTree& tree_;
  Blame blame_;
  /// Of the path whose children are being judged, by the identity of their type.
  std::map<NameId, BeforeAfter> objects_of_parent_;
};

}  // namespace

double multiplied_share(BeforeAfter count) {
  const uint64_t larger = std::max(count[0], count[1]);
  return larger <= 1 ? 0 : size_of_change(count) / static_cast<double>(larger);
}

bool explains(BeforeAfter count, BeforeAfter bytes) {
  const double share = multiplied_share(count);
  const bool same_direction = change_of(bytes) == 0 || (change_of(count) > 0) == (change_of(bytes) > 0);
  return share > 0 && same_direction &&
         share * static_cast<double>(std::max(bytes[0], bytes[1])) >= size_of_change(bytes) * kExplainedShare;
}

Blame assign_blame(const OwnershipTree& tree, std::span<const KnownHolder> rules) {
  Blame blame = BlameAssigner(tree).run();
  find_restarts(tree, blame);
  blame.locally_blamed = blame.blamed;
  find_shared_owners(tree, blame);
  find_holders(tree, rules, blame);
  return blame;
}

}  // namespace heaproot
