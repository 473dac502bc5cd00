#include "heapgraph/diff/blame.h"

#include <algorithm>
#include <cmath>

namespace heaproot {
namespace {

double magnitude(Pair pair) { return std::abs(static_cast<double>(change_of(pair))); }

class Judge {
 public:
  explicit Judge(const OwnershipTree& tree)
      : tree_(tree),
        order_(tree.subtree(kTopPlace)),
        held_through_(tree.held_through(1)),
        blame_{std::vector<PlaceId>(tree.places.size()), subtree_sizes(tree)} {}

  Blame run() {
    find_anchors();
    find_owners();
    return std::move(blame_);
  }

 private:
  /// Another anchor refers to a good part of what `owner` gained.
  struct Overlap {
    PlaceId owner;
    PlaceId other;
    bool same_leak;
  };

  Pair heads(PlaceId place) const { return ends_of(tree_.places[place], &Measure::heads); }

  /// How many objects there are that have the place's field.
  Pair holders(PlaceId place) const {
    const Step& step = tree_.step_of(place);
    const PlaceId parent = tree_.places[place].parent;
    if (step.kind == StepKind::Attached) return heads(parent);
    if (step.kind == StepKind::Payload) return heads(place);
    Pair count{};
    for (const TypeShare& share : tree_.places[parent].types) {
      if (tree_.types[share.type].identity != step.holder) continue;
      count[0] += share.count[0];
      count[1] += share.count[1];
    }
    return count;
  }

  bool belongs_to_parent(PlaceId place) const {
    const Step& step = tree_.step_of(place);
    const PlaceId parent = tree_.places[place].parent;
    if (parent == kTopPlace) return false;
    if (step.field.empty()) return true;
    const Pair bytes = blame_.subtree_bytes[place];
    // A field that only points at what others own goes with its holders, if there are many.
    if (bytes == Pair{}) return std::max(holders(place)[0], holders(place)[1]) > 1;
    if (explains(holders(place), bytes) && explains(heads(place), bytes)) return true;
    // Crumbs beneath something that multiplied, such as the fields of types that have one instance each.
    if (multiplied_share(heads(parent)) >= 0.5 && magnitude(bytes) * 20 < magnitude(blame_.subtree_bytes[parent]))
      return true;
    // The name to give is the application's `_stream` rather than `MemoryStream._buffer`.
    return !step.in_application && step.field.starts_with("System.") &&
           tree_.step_of(blame_.anchors[parent]).in_application;
  }

  void find_anchors() {
    for (const PlaceId parent : order_) {
      // Subclasses each have a place for a field that they inherit.
      std::map<std::string_view, PlaceId> by_label;
      for (const PlaceId place : tree_.places[parent].children) {
        const Step& step = tree_.step_of(place);
        if (belongs_to_parent(place)) {
          blame_.anchors[place] = blame_.anchors[parent];

        } else {
          blame_.anchors[place] =
              step.kind == StepKind::Field ? by_label.try_emplace(step.label, place).first->second : place;
        }
      }
    }
  }

  bool only_payload_steps(PlaceId place, PlaceId anchor) const {
    while (place != anchor && tree_.step_of(place).kind == StepKind::Payload) place = tree_.places[place].parent;
    return place == anchor;
  }

  std::optional<Overlap> overlap(PlaceId place, const SharedReferences& shared,
                                 const std::vector<double>& growth) const {
    const PlaceId owner = blame_.anchors[shared.owner];
    const PlaceId other = blame_.anchors[place];
    if (owner == other || growth[owner] <= 0 || tree_.is_within(place, owner)) return std::nullopt;
    if (tree_.step_of(tree_.lineage(place).front()).tier != RootTier::Precise) return std::nullopt;

    const Place& held = tree_.places[shared.owner];
    const auto gained = static_cast<double>(change_of(
        ends_of(held, tree_.places[place].leads_to_parts && held.has_entries ? &Measure::entries : &Measure::heads)));
    const double covered = std::min(static_cast<double>(change_of(shared.count)), gained);
    const PlaceId reached =
        blame_.anchors[held_through_[shared.owner]] == owner ? held_through_[shared.owner] : shared.owner;
    const double bytes = covered > 0 ? magnitude(blame_.subtree_bytes[reached]) * covered / gained : 0;
    if (bytes >= growth[owner] / 10) {
      const auto all_references = static_cast<double>(change_of(ends_of(tree_.places[place], &Measure::references)));
      const bool same_objects = bytes >= growth[owner] / 2 && covered >= all_references / 2;
      const bool only_an_index = only_payload_steps(place, other) || growth[other] <= growth[owner] / 4;
      const bool same_leak = same_objects && only_an_index && growth[other] >= 0;
      // A queue of a dictionary's keys is the index, although it got the keys; a shared comparer is nothing to it.
      if (same_leak && growth[other] > 4 * growth[owner])
        return gained > 1 ? std::optional(Overlap{other, owner, true}) : std::nullopt;
      return Overlap{owner, other, same_leak};
    }
    // A second name for the collection itself, or for any link of a chain, holds it all.
    const bool whole = shared.owner == owner ? shared.count[1] * 2 >= heads(owner)[1] : false;
    const bool linked = held.chain_step != 0 && magnitude(blame_.subtree_bytes[shared.owner]) >= growth[owner] / 2;
    if (shared.count[1] == 0 || (!whole && !linked)) return std::nullopt;
    return Overlap{owner, other, false};
  }

  void find_owners() {
    std::vector<double> growth(tree_.places.size());
    for (const PlaceId place : order_) {
      growth[blame_.anchors[place]] += static_cast<double>(change_of(ends_of(tree_.places[place], &Measure::bytes)));
    }
    std::vector<Overlap> overlaps;
    std::map<std::string_view, PlaceId> weak_values;
    for (const PlaceId place : order_) {
      for (const SharedReferences& shared : tree_.places[place].shared) {
        if (const auto found = overlap(place, shared, growth)) overlaps.push_back(*found);
      }
      // A weak table's value needs both the table and its key.
      const Step& step = tree_.step_of(place);
      const PlaceId anchor = blame_.anchors[place];
      if (step.kind == StepKind::Attached && step.link_kind == LinkKind::Dependent &&
          magnitude(blame_.subtree_bytes[place]) >= growth[anchor] / 10) {
        overlaps.push_back({anchor, anchor == place ? blame_.anchors[tree_.places[place].parent] : place, false});
        weak_values.emplace(step.field, anchor);
      }
    }
    // The table's own arrays grow along with its values.
    for (const PlaceId place : order_) {
      const auto values = weak_values.find(tree_.step_of(place).field);
      if (values != weak_values.end() && tree_.step_of(place).kind != StepKind::Attached &&
          blame_.anchors[place] == place && growth[place] > 0) {
        overlaps.push_back({values->second, place, true});
      }
    }

    // Where two anchors hold each other's objects, the application's field gives the name.
    std::ranges::stable_partition(overlaps,
                                  [&](const Overlap& found) { return tree_.step_of(found.owner).in_application; });
    const auto leader = [&](PlaceId place) {
      while (blame_.anchors[place] != place) place = blame_.anchors[place];
      return place;
    };
    for (const Overlap& found : overlaps) {
      if (found.same_leak && leader(found.owner) != leader(found.other))
        blame_.anchors[leader(found.other)] = leader(found.owner);
    }
    for (const PlaceId place : order_) blame_.anchors[place] = leader(place);
    for (const Overlap& found : overlaps) {
      if (found.other != leader(found.owner)) blame_.owners[leader(found.owner)].insert(found.other);
    }
  }

  const OwnershipTree& tree_;
  std::vector<PlaceId> order_;
  std::vector<PlaceId> held_through_;
  Blame blame_;
};

}  // namespace

double multiplied_share(Pair count) {
  const uint64_t larger = std::max(count[0], count[1]);
  return larger <= 1 ? 0 : magnitude(count) / static_cast<double>(larger);
}

bool explains(Pair count, Pair bytes) {
  const double share = multiplied_share(count);
  const bool same_direction = change_of(bytes) == 0 || (change_of(count) > 0) == (change_of(bytes) > 0);
  return share > 0 && same_direction &&
         share * static_cast<double>(std::max(bytes[0], bytes[1])) >= magnitude(bytes) / 2;
}

Blame assign_blame(const OwnershipTree& tree) { return Judge(tree).run(); }

}  // namespace heaproot
