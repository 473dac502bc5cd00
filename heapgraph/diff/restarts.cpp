#include "heapgraph/diff/restarts.h"

#include <algorithm>

#include "heapgraph/diff/trend.h"

namespace heaproot {

void find_restarts(const OwnershipTree& tree, Blame& blame) {
  if (tree.heap_count < 3) return;
  const std::vector<OwnerPathId> order = tree.subtree(kTopPath);
  // A path's series is complete once its children have added theirs, and is then passed up in turn.
  std::map<OwnerPathId, Series> open;
  for (const OwnerPathId id : std::views::reverse(order)) {
    const OwnerPath& path = tree.paths[id];
    auto beneath = open.extract(id);
    Series bytes = beneath.empty() ? Series(tree.heap_count) : std::move(beneath.mapped());
    for (size_t heap = 0; heap < bytes.size(); ++heap) bytes[heap] += path.measures[heap].weight();

    const auto has_same_count = [&](const Measure& one) {
      return one.direct_objects == path.measures.front().direct_objects;
    };
    const bool may_be_blamed = id != kTopPath && path.pool == nullptr && !tree.step_of(id).field.empty() &&
                               std::ranges::all_of(path.measures, has_same_count) &&
                               std::ranges::max(bytes) > kDefaultSustainedGrowth;
    if (may_be_blamed && judge_course(bytes, {}, kDefaultSustainedGrowth).course == Course::Restarted) {
      blame.restarted[id] = static_cast<int64_t>(bytes.back() - *std::ranges::is_sorted_until(bytes));
      for (const OwnerPathId member : tree.subtree(id)) blame.blamed[member] = id;
      continue;
    }
    Series& above = open.try_emplace(path.parent, tree.heap_count).first->second;
    std::ranges::transform(above, bytes, above.begin(), std::plus());
  }
}

}  // namespace heaproot
