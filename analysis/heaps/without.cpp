#include "analysis/heaps/without.h"

#include <fmt/core.h>

#include "analysis/path_pattern.h"
#include "heapgraph/marking.h"
#include "heapgraph/ownership/cleared_steps.h"
#include "heapgraph/ownership/ownership_builder.h"

namespace heaproot {
namespace {

Freed bytes_alive(const HeapGraph& graph) {
  const Bitset live = live_nodes(graph);
  Freed alive;
  for (NodeId node = 0; node < graph.node_count(); ++node) alive.managed += live.test(node) ? graph.sizes[node] : 0;
  for (const NativeHolding& holding : graph.native) alive.native += live.test(holding.node) ? holding.bytes : 0;
  return alive;
}

/// The paths whose own last step completes the pattern.
Clearing paths_ending_in(const OwnershipTree& tree, const PathPattern& pattern) {
  Clearing found;
  for (OwnerPathId path = 1; path < tree.paths.size(); ++path) {
    const OwnerStep& step = tree.step_of(path);
    // A handle or a stack is told from others of its kind by the type that it refers to.
    const bool by_type = step.kind == StepKind::Root && !step.is_service() && step.holder != kNoName;
    const PathStep type = type_step(by_type ? tree.types[step.holder].source_name : "");
    if (!pattern.ends_in(step) && !(by_type && pattern.ends_in(type))) continue;
    RetentionPath steps = tree.steps_to(path);
    if (by_type) steps.push_back(type);
    if (pattern.matches(steps)) found.push_back(path);
  }
  return found;
}

}  // namespace

Result<ClearedPaths> clear_paths(const std::vector<std::string>& patterns, HeapGraph& graph, const Work& work) {
  OwnershipBuilder builder(1, work);
  const BulkArray<OwnerPathId> owner_paths = builder.add(0, graph);
  const OwnershipTree tree = builder.finish();
  Clearing clearing;
  for (const std::string& text : patterns) {
    const Clearing found = paths_ending_in(tree, PathPattern(text));
    if (found.empty()) {
      return fail(ErrorCode::Usage,
                  fmt::format("--without: nothing is held through '{}'{}", text, nearest_field_remark(tree, text)),
                  {{"Name a field as `paths` shows it, or an entry of a growth root's `cut`.", ""}});
    }
    clearing.insert(clearing.end(), found.begin(), found.end());
  }
  const Freed before = bytes_alive(graph);
  clear_steps(tree, owner_paths, clearing, graph);
  const Freed after = bytes_alive(graph);
  return ClearedPaths{patterns, before.managed - after.managed,
                      graph.knows_native_blocks() ? std::optional(before.native - after.native) : std::nullopt};
}

}  // namespace heaproot
