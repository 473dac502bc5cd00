#include "reports/dominator_labels.h"

#include <fmt/core.h>

#include "base/text.h"
#include "heapgraph/names.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// The row above names the owner already: "_items" for "List<Order>._items".
std::string without_owner(const PathStep& step) {
  return step.kind == StepKind::Field ? step.field.name.substr(step.field.name.rfind('.') + 1) : short_label_of(step);
}

}  // namespace

std::string dominator_label(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group,
                            const std::optional<PathStep>& link) {
  const NodeId node = group.largest;
  if (!tree.is_object(node)) {
    const Root& root = graph.roots[tree.root_index(node)];
    return root_label(root) + (root.tier == RootTier::Conservative ? " (conservative)" : "");
  }
  std::string label = short_type_name(graph.type_of(node).source_name);
  if (group.count > 1) label = fmt::format("{} x {}", format_count(group.count), label);
  if (link) label = fmt::format("{}: {}", without_owner(*link), label);
  if (const NodeId parent = tree.parent(node); parent == tree.top()) {
    label += " (held by several roots)";
  } else if (!tree.is_object(parent) && group.count == 1) {
    const std::string method = step_of(graph.roots[tree.root_index(parent)], node).method;
    if (!method.empty()) label += " in " + method;
  }
  if (group.uncertain > 0) label += fmt::format(" (estimated: up to {} less)", format_bytes(group.uncertain));
  return label;
}

}  // namespace heaproot
