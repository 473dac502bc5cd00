#include "heapgraph/diff/moves.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {
namespace {

constexpr Bytes kSmallestMove = 1024;
/// What moves is a service or two. Many objects that vanish here and appear there are different objects.
constexpr uint64_t kMostMoved = 8;

class Mover {
 public:
  explicit Mover(OwnershipTree& tree)
      : tree_(tree), sizes_(subtree_sizes(tree)), settled_(tree.places.size()), moved_to_(tree.places.size()) {
    std::iota(moved_to_.begin(), moved_to_.end(), 0);
  }

  void run() {
    std::vector<PlaceId> vanished;
    for (const PlaceId place : tree_.subtree(kTopPlace)) {
      if (place == kTopPlace || tree_.step_of(place).kind == StepKind::Payload) continue;
      const bool few = tree_.places[place].measures.front().heads <= kMostMoved;
      if (few && sizes_[place][1] == 0 && sizes_[place][0] >= kSmallestMove) vanished.push_back(place);
      if (sizes_[place][0] == 0 && sizes_[place][1] >= kSmallestMove) appeared_.emplace(head_type(place, 1), place);
    }
    // A place comes before those beneath it, which it takes along.
    std::ranges::stable_sort(vanished, std::greater(), [&](PlaceId place) { return sizes_[place][0]; });
    for (const PlaceId place : vanished) {
      if (const PlaceId match = settled_[place] ? kTopPlace : find_match(place); match != kTopPlace) move(place, match);
    }
    for (Place& place : tree_.places) {
      for (const SharedReferences& shared : std::exchange(place.shared, {}))
        place.add_shared(moved_to_[shared.owner], shared.count);
    }
  }

 private:
  NameId head_type(PlaceId place, size_t end) const {
    const std::vector<TypeShare>& types = tree_.places[place].types;
    const auto most = std::ranges::max_element(types, {}, [&](const TypeShare& share) { return share.heads[end]; });
    return most == types.end() ? kNoName : tree_.types[most->type].identity;
  }

  /// As many objects of the same type, behind the same field; or behind any, if the type is the application's or one
  /// side is a stack. Of several, the nearest in size.
  PlaceId find_match(PlaceId from) const {
    const NameId type = head_type(from, 0);
    PlaceId best = kTopPlace;
    std::pair<bool, Bytes> best_rank;
    const auto [first, last] = appeared_.equal_range(type);
    for (auto candidate = first; candidate != last; ++candidate) {
      const PlaceId to = candidate->second;
      if (settled_[to] || tree_.places[from].measures.front().heads != tree_.places[to].measures.back().heads) continue;
      const bool same_field = tree_.places[from].step == tree_.places[to].step;
      const bool by_stack =
          tree_.step_of(from).root_kind == RootKind::Stack || tree_.step_of(to).root_kind == RootKind::Stack;
      if (!same_field && !by_stack && (type == kNoName || !tree_.types[type].in_application)) continue;
      const auto [smaller, larger] = std::minmax(sizes_[from][0], sizes_[to][1]);
      const std::pair rank(!same_field, larger - smaller);
      if (best == kTopPlace || rank < best_rank) std::tie(best, best_rank) = std::pair(to, rank);
    }
    return best;
  }

  void move(PlaceId from, PlaceId to) {
    for (const PlaceId top : {from, to}) {
      for (const PlaceId place : tree_.subtree(top)) settled_[place] = true;
    }
    for (const PlaceId above : tree_.lineage(to)) settled_[above] = true;
    std::erase(tree_.places[tree_.places[from].parent].children, from);
    for (std::vector<std::pair<PlaceId, PlaceId>> pending = {{from, to}}; !pending.empty();) {
      const auto [source, destination] = pending.back();
      pending.pop_back();
      absorb(tree_.places[source], tree_.places[destination]);
      moved_to_[source] = destination;
      std::vector<PlaceId>& siblings = tree_.places[destination].children;
      for (const PlaceId child : std::exchange(tree_.places[source].children, {})) {
        const auto twin = std::ranges::find(siblings, tree_.places[child].step,
                                            [&](PlaceId place) { return tree_.places[place].step; });
        if (twin != siblings.end()) {
          pending.emplace_back(child, *twin);
        } else {
          siblings.push_back(child);
          tree_.places[child].parent = destination;
        }
      }
    }
  }

  static void absorb(Place& from, Place& to) {
    for (size_t heap = 0; heap < from.measures.size(); ++heap)
      to.measures[heap] += std::exchange(from.measures[heap], {});
    for (const TypeShare& share : std::exchange(from.types, {})) {
      TypeShare& sum = to.share_of(share.type);
      sum.count[0] += share.count[0];
      sum.bytes[0] += share.bytes[0];
      sum.heads[0] += share.heads[0];
      sum.squared_sizes[0] += share.squared_sizes[0];
    }
    for (const SharedReferences& shared : std::exchange(from.shared, {})) to.add_shared(shared.owner, shared.count);
    to.has_entries = to.has_entries || from.has_entries;
  }

  OwnershipTree& tree_;
  std::vector<Pair> sizes_;
  std::multimap<NameId, PlaceId> appeared_;
  std::vector<bool> settled_;
  std::vector<PlaceId> moved_to_;
};

}  // namespace

void join_moved_places(OwnershipTree& tree) { Mover(tree).run(); }

}  // namespace heaproot
