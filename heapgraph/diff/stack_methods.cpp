#include "heapgraph/diff/stack_methods.h"

#include <map>

namespace heaproot {

void name_stack_methods(const OwnershipTree& tree, const AssignedHeap& last, std::span<GrowthRoot> roots) {
  std::map<OwnerPathId, std::map<std::string_view, size_t>> methods_by_path;
  for (const Root& stack : last.graph.roots) {
    for (const auto& [node, method] : stack.methods) ++methods_by_path[last.owner_paths[node]][method];
  }
  for (GrowthRoot& root : roots) {
    if (root.path.empty() || root.path.front().role != StepRole::AnyStack) continue;
    const OwnerPathId first = tree.lineage(root.blamed).front();
    const auto methods = methods_by_path.find(first);
    if (methods == methods_by_path.end()) continue;
    // Locals of one type share a path, whichever methods have them, and nothing here tells which of them grew.
    if (methods->second.size() > 1) continue;
    root.path.front().method = methods->second.begin()->first;
    if (root.blamed == first) root.name += " in " + root.path.front().method;
  }
}

}  // namespace heaproot
