#include "reports/figures/dominator_figure.h"

#include <fmt/core.h>

#include "analysis/queries/top_dominators.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/dominator_labels.h"
#include "reports/figures/cut.h"
#include "reports/jumps.h"

namespace heaproot {
namespace {

/// About as many levels as an icicle can show at once.
constexpr uint32_t kFigureDepth = 16;

void name_group(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group, ObjectJumps& jumps,
                TreeFigure::Node& node) {
  const NodeId largest = group.largest;
  node.note = "Retains " + format_count(group.retained_objects, "object");
  if (group.weight > group.retained) node.note += " and " + format_bytes(group.retained_native) + " of native memory";
  if (largest == tree.top()) {
    node.name = group.weight == tree.weight_of(largest) ? "Live heap" : "This part of the live heap";
    return;
  }
  const std::optional<PathStep> link = dominator_link(graph, tree, group);
  node.name = dominator_label(graph, tree, group, link);
  node.has_more = group.children.empty() && group.retained > group.bytes;
  if (!tree.is_object(largest)) {
    const Root& root = graph.roots[tree.root_index(largest)];
    node.jumps = root.kind == RootKind::Stack ? Jumps{thread_jump(root.thread_id)}
                                              : holder_jumps(holder_pattern({step_of(root)}), "", false);
    return;
  }
  node.jumps = jumps.all_from(largest);
  if (link && link->kind == StepKind::Field) node.aliases = label_of(*link);
  if (link && link->in_application && !link->field.empty())
    node.jumps.push_back(holder_jumps(link->field.full(), "", false).back());
  node.note += fmt::format("; own size {}; {}", format_bytes(group.bytes), graph.type_of(largest).source_name);
}

}  // namespace

TreeFigure dominator_figure(const HeapGraph& graph, const DominatorTree& tree) {
  return dominator_figure(graph, tree, group_dominators(graph, tree, kFigureDepth));
}

TreeFigure dominator_figure(const HeapGraph& graph, const DominatorTree& tree, std::span<const DominatorGroup> groups) {
  TreeFigure whole{"What retains the live heap"};
  std::vector<uint32_t> order = {0};
  whole.nodes.push_back({.value = static_cast<double>(groups.front().weight)});
  for (uint32_t done = 0; done < order.size(); ++done) {
    for (const uint32_t child : groups[order[done]].children) {
      order.push_back(child);
      whole.nodes.push_back({.parent = done, .value = static_cast<double>(groups[child].weight)});
    }
  }
  ObjectJumps jumps(graph);
  return cut_tree(whole, kMostFigureNodes, [&](uint32_t index, TreeFigure::Node& node) {
    name_group(graph, tree, groups[order[index]], jumps, node);
  });
}

}  // namespace heaproot
