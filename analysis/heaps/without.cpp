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

}  // namespace

Result<ClearedPaths> clear_paths(const std::vector<std::string>& patterns, HeapGraph& graph, const Work& work) {
  OwnershipBuilder builder(1, work);
  const BulkArray<OwnerPathId> owner_paths = builder.add(0, graph);
  const OwnershipTree tree = builder.finish();
  Clearing clearing;
  for (const std::string& text : patterns) {
    HR_TRY(found, paths_ending_in(tree, text, "--without"));
    clearing.insert(clearing.end(), found.begin(), found.end());
  }
  const Freed before = bytes_alive(graph);
  clear_steps(tree, owner_paths, clearing, graph);
  const Freed after = bytes_alive(graph);
  return ClearedPaths{patterns, before.managed - after.managed,
                      graph.knows_native_blocks() ? std::optional(before.native - after.native) : std::nullopt};
}

}  // namespace heaproot
