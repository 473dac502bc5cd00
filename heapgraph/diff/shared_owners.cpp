#include "heapgraph/diff/shared_owners.h"

#include <algorithm>

namespace heaproot {
namespace {

/// A field is an owner if it holds a tenth of the growth. With less, fixing the blamed field frees nearly all anyway.
constexpr double kOwnerOneIn = 10;
/// Two fields hold the same objects if one refers to half of what the other gained, with half of its new references.
constexpr double kSameObjectsOneIn = 2;
/// A field that grew by under a quarter of another is only an index to it: it has nodes and keys, but no values.
constexpr double kIndexOneIn = 4;

class OwnerFinder {
 public:
  OwnerFinder(const OwnershipTree& tree, Blame& blame)
      : tree_(tree),
        blame_(blame),
        order_(tree.subtree(kTopPath)),
        kept_alive_(tree.highest_kept_alive(1)),
        growth_(tree.paths.size()) {
    for (const OwnerPathId path : order_)
      growth_[blame.blamed[path]] += static_cast<double>(change_of(weight_of(tree.paths[path])));
  }

  void run() {
    std::vector<Overlap> overlaps = find_overlaps();
    // Where two fields hold each other's objects, the application's gives the name.
    std::ranges::stable_partition(overlaps,
                                  [&](const Overlap& found) { return tree_.step_of(found.owner).in_application; });
    for (const Overlap& found : overlaps) {
      if (found.same_leak && finally_blamed(found.owner) != finally_blamed(found.other))
        blame_.blamed[finally_blamed(found.other)] = finally_blamed(found.owner);
    }
    for (const OwnerPathId path : order_) blame_.blamed[path] = finally_blamed(path);
    for (const Overlap& found : overlaps) {
      if (found.other != finally_blamed(found.owner)) blame_.owners[finally_blamed(found.owner)].insert(found.other);
    }
  }

 private:
  /// The blamed field `other` refers to a good part of what the blamed field `owner` gained.
  struct Overlap {
    OwnerPathId owner;
    OwnerPathId other;
    /// Whether the growth of `other` is to count for `owner`.
    bool same_leak;
  };

  OwnerPathId finally_blamed(OwnerPathId path) const {
    while (blame_.blamed[path] != path) path = blame_.blamed[path];
    return path;
  }

  /// Whether `path` is what the container in the field `blamed` holds, with no field between them.
  bool is_content_of(OwnerPathId path, OwnerPathId blamed) const {
    while (path != blamed && tree_.step_of(path).kind == StepKind::Content) path = tree_.paths[path].parent;
    return path == blamed;
  }

  bool is_timer_queue(OwnerPathId path) const {
    const NameId type = tree_.paths[path].main_type();
    return type != kNoName && tree_.types[type].container.family == Family::Timers &&
           !tree_.step_of(path).in_application;
  }

  std::optional<Overlap> overlap(OwnerPathId path, const SharedReferences& shared) const {
    const OwnerPathId owner = blame_.blamed[shared.owner];
    const OwnerPathId other = blame_.blamed[path];
    if (owner == other || growth_[owner] <= 0 || tree_.is_within(path, owner)) return std::nullopt;
    if (tree_.root_of(path).tier != RootTier::Precise) return std::nullopt;

    // `path` is credited with the bytes of the new objects in proportion to how many of them it refers to.
    const OwnerPath& held = tree_.paths[shared.owner];
    const bool by_entries = tree_.paths[path].leads_to_parts && held.has_entries;
    const auto gained =
        static_cast<double>(change_of(ends_of(held, by_entries ? &Measure::entries : &Measure::direct_objects)));
    const double covered = std::min(static_cast<double>(change_of(shared.count)), gained);
    const OwnerPathId reached =
        blame_.blamed[kept_alive_[shared.owner]] == owner ? kept_alive_[shared.owner] : shared.owner;
    const double bytes = covered > 0 ? size_of_change(blame_.subtree_bytes[reached]) * covered / gained : 0;
    if (bytes < growth_[owner] / kOwnerOneIn)
      return holds_whole_collection(shared) ? std::optional(Overlap{owner, other, false}) : std::nullopt;

    const auto new_references = static_cast<double>(change_of(ends_of(tree_.paths[path], &Measure::references)));
    // A timer is there for the object that it calls back, so a collection of those objects is the cause of both.
    if (is_timer_queue(owner) && std::min(gained, new_references) > 1 &&
        covered * kSameObjectsOneIn >= std::max(gained, new_references) && growth_[other] > 0 &&
        tree_.step_of(path).kind != StepKind::Root && !tree_.paths[path].leads_to_parts)
      return Overlap{other, owner, true};
    const bool same_objects =
        bytes >= growth_[owner] / kSameObjectsOneIn && covered >= new_references / kSameObjectsOneIn;
    const bool only_an_index = is_content_of(path, other) || growth_[other] <= growth_[owner] / kIndexOneIn;
    const bool same_leak = same_objects && only_an_index && growth_[other] >= 0;
    if (!same_leak || growth_[other] <= kIndexOneIn * growth_[owner]) return Overlap{owner, other, same_leak};
    // The index is the one that was assigned the shared objects, as when a queue lists a dictionary's keys, so the
    // roles are swapped. If they share one object only, such as a comparer, the two fields are unrelated.
    return gained > 1 ? std::optional(Overlap{other, owner, true}) : std::nullopt;
  }

  /// A second reference to the collection itself, or to any link of a chain, keeps all of it alive.
  bool holds_whole_collection(const SharedReferences& shared) const {
    const OwnerPathId owner = blame_.blamed[shared.owner];
    const OwnerPath& held = tree_.paths[shared.owner];
    const bool to_collection = shared.owner == owner && static_cast<double>(shared.count[1]) * kSameObjectsOneIn >=
                                                            static_cast<double>(held.measures.back().direct_objects);
    const bool to_chain = held.chain_step != 0 &&
                          size_of_change(blame_.subtree_bytes[shared.owner]) >= growth_[owner] / kSameObjectsOneIn;
    return shared.count[1] > 0 && (to_collection || to_chain);
  }

  std::vector<Overlap> find_overlaps() const {
    std::vector<Overlap> overlaps;
    std::map<FieldName, OwnerPathId> values_of_weak_table;
    for (const OwnerPathId path : order_) {
      for (const SharedReferences& shared : tree_.paths[path].shared) {
        if (const auto found = overlap(path, shared)) overlaps.push_back(*found);
      }
      // A weak table's value is alive only while both the table and its key are, so both are owners.
      const OwnerStep& step = tree_.step_of(path);
      const OwnerPathId blamed = blame_.blamed[path];
      if (step.kind == StepKind::WeakTableValue &&
          size_of_change(blame_.subtree_bytes[path]) >= growth_[blamed] / kOwnerOneIn) {
        overlaps.push_back({blamed, blamed == path ? blame_.blamed[tree_.paths[path].parent] : path, false});
        values_of_weak_table.emplace(step.field, blamed);
      }
    }
    // The table's own arrays grow along with its values.
    for (const OwnerPathId path : order_) {
      const auto values = values_of_weak_table.find(tree_.step_of(path).field);
      if (values != values_of_weak_table.end() && !tree_.step_of(path).is_attached() && blame_.blamed[path] == path &&
          growth_[path] > 0) {
        overlaps.push_back({values->second, path, true});
      }
    }
    return overlaps;
  }

  const OwnershipTree& tree_;
  Blame& blame_;
  std::vector<OwnerPathId> order_;
  std::vector<OwnerPathId> kept_alive_;
  /// By blamed path.
  std::vector<double> growth_;
};

}  // namespace

void find_shared_owners(const OwnershipTree& tree, Blame& blame) { OwnerFinder(tree, blame).run(); }

}  // namespace heaproot
