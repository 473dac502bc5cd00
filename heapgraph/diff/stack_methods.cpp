#include "heapgraph/diff/stack_methods.h"

#include <algorithm>
#include <map>

namespace heaproot {

void name_stack_methods(const OwnershipTree& tree, const AssignedHeap& last, std::span<GrowthRoot> roots) {
  std::map<OwnerPathId, std::map<std::string_view, uint64_t>> methods_by_path;
  for (const Root& stack : last.graph.roots) {
    for (const auto& [node, method] : stack.methods)
      methods_by_path[last.owner_paths[node]][method] += 1 + last.graph.entry_count(node).value_or(0);
  }
  for (GrowthRoot& root : roots) {
    if (root.path.empty() || root.path.front().role != StepRole::AnyStack) continue;
    const OwnerPathId first = tree.lineage(root.blamed).front();
    const auto methods = methods_by_path.find(first);
    if (methods == methods_by_path.end()) continue;
    // Locals of one type share a path, whichever methods have them. One method must have nine in ten of their entries.
    const auto& [method, most] =
        *std::ranges::max_element(methods->second, {}, [](const auto& entry) { return entry.second; });
    uint64_t all = 0;
    for (const auto& [other, entries] : methods->second) all += entries;
    if (most * 10 < all * 9) continue;
    root.path.front().method = method;
    if (root.blamed == first) root.name += " in " + root.path.front().method;
  }
}

}  // namespace heaproot
