#include "heapgraph/diff/moves.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {
namespace {

/// A smaller move shows in no list of changes, and so is not worth the risk of a wrong match.
constexpr Bytes kSmallestMove = 1024;
/// What moves is a service or two. Many objects that vanish here and appear there are different objects.
constexpr uint64_t kMostMoved = 8;

class MoveJoiner {
 public:
  explicit MoveJoiner(OwnershipTree& tree)
      : tree_(tree), sizes_(subtree_sizes(tree)), joined_(tree.paths.size()), moved_to_(tree.paths.size()) {
    std::iota(moved_to_.begin(), moved_to_.end(), 0);
  }

  void run() {
    std::vector<OwnerPathId> vanished;
    for (const OwnerPathId path : tree_.subtree(kTopPath)) {
      if (path == kTopPath || tree_.step_of(path).kind == StepKind::Content) continue;
      const bool few = tree_.paths[path].measures.front().direct_objects <= kMostMoved;
      if (few && sizes_[path][1] == 0 && sizes_[path][0] >= kSmallestMove) vanished.push_back(path);
      if (sizes_[path][0] == 0 && sizes_[path][1] >= kSmallestMove) appeared_.emplace(direct_type(path, 1), path);
    }
    // A path comes before those beneath it, which it takes along.
    std::ranges::stable_sort(vanished, std::greater(), [&](OwnerPathId path) { return sizes_[path][0]; });
    for (const OwnerPathId path : vanished) {
      if (const OwnerPathId match = joined_[path] ? kTopPath : find_match(path); match != kTopPath) move(path, match);
    }
    for (OwnerPath& path : tree_.paths) {
      for (const SharedReferences& shared : std::exchange(path.shared, {}))
        path.add_shared(moved_to_[shared.owner], shared.types, shared.count);
    }
  }

 private:
  NameId direct_type(OwnerPathId path, size_t end) const {
    const std::vector<TypeShare>& types = tree_.paths[path].types;
    const auto most =
        std::ranges::max_element(types, {}, [&](const TypeShare& share) { return share.direct_objects[end]; });
    return most == types.end() ? kNoName : tree_.types[most->type].identity;
  }

  /// As many objects of the same type, behind the same field; or behind any, if the type is the application's or one
  /// side is a stack. Of several, the nearest in size.
  OwnerPathId find_match(OwnerPathId from) const {
    const NameId type = direct_type(from, 0);
    OwnerPathId best = kTopPath;
    std::pair<bool, Bytes> best_rank;
    const auto [first, last] = appeared_.equal_range(type);
    for (auto candidate = first; candidate != last; ++candidate) {
      const OwnerPathId to = candidate->second;
      if (joined_[to] ||
          tree_.paths[from].measures.front().direct_objects != tree_.paths[to].measures.back().direct_objects)
        continue;
      const bool same_field = tree_.paths[from].step == tree_.paths[to].step;
      const bool by_stack =
          tree_.step_of(from).root_kind == RootKind::Stack || tree_.step_of(to).root_kind == RootKind::Stack;
      if (!same_field && !by_stack && (type == kNoName || !tree_.types[type].in_application)) continue;
      const auto [smaller, larger] = std::minmax(sizes_[from][0], sizes_[to][1]);
      const std::pair rank(!same_field, larger - smaller);
      if (best == kTopPath || rank < best_rank) std::tie(best, best_rank) = std::pair(to, rank);
    }
    return best;
  }

  void move(OwnerPathId from, OwnerPathId to) {
    for (const OwnerPathId top : {from, to}) {
      for (const OwnerPathId path : tree_.subtree(top)) joined_[path] = true;
    }
    for (const OwnerPathId above : tree_.lineage(to)) joined_[above] = true;
    std::erase(tree_.paths[tree_.paths[from].parent].children, from);
    for (std::vector<std::pair<OwnerPathId, OwnerPathId>> pending = {{from, to}}; !pending.empty();) {
      const auto [source, destination] = pending.back();
      pending.pop_back();
      absorb(tree_.paths[source], tree_.paths[destination]);
      moved_to_[source] = destination;
      std::vector<OwnerPathId>& siblings = tree_.paths[destination].children;
      for (const OwnerPathId child : std::exchange(tree_.paths[source].children, {})) {
        const auto twin = std::ranges::find(siblings, tree_.paths[child].step,
                                            [&](OwnerPathId path) { return tree_.paths[path].step; });
        if (twin != siblings.end()) {
          pending.emplace_back(child, *twin);
        } else {
          siblings.push_back(child);
          tree_.paths[child].parent = destination;
        }
      }
    }
  }

  static void absorb(OwnerPath& from, OwnerPath& to) {
    for (size_t heap = 0; heap < from.measures.size(); ++heap)
      to.measures[heap] += std::exchange(from.measures[heap], {});
    for (const TypeShare& share : std::exchange(from.types, {})) {
      TypeShare& sum = to.share_of(share.type);
      sum.count[0] += share.count[0];
      sum.bytes[0] += share.bytes[0];
      sum.native[0] += share.native[0];
      sum.direct_objects[0] += share.direct_objects[0];
      sum.largest[0] = std::max(sum.largest[0], share.largest[0]);
      sum.squared_sizes[0] += share.squared_sizes[0];
    }
    for (const SharedReferences& shared : std::exchange(from.shared, {}))
      to.add_shared(shared.owner, shared.types, shared.count);
    to.has_entries = to.has_entries || from.has_entries;
  }

  OwnershipTree& tree_;
  std::vector<BeforeAfter> sizes_;
  std::multimap<NameId, OwnerPathId> appeared_;
  std::vector<bool> joined_;
  std::vector<OwnerPathId> moved_to_;
};

}  // namespace

void join_moved_paths(OwnershipTree& tree) { MoveJoiner(tree).run(); }

}  // namespace heaproot
