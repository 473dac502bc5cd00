#include "heapgraph/dominators/live_types.h"

#include <unordered_map>

#include "base/memory_need.h"

namespace heaproot {

namespace {

/// A sample cannot tell how its folded objects nest, so it records the exact figures.
std::vector<TypeTotal> with_recorded_retained(std::vector<TypeTotal> totals, const HeapGraph& graph) {
  if (!graph.sampling) return totals;
  for (TypeTotal& total : totals) {
    const auto recorded = graph.sampling->retained_by_type.find(total.name);
    if (recorded != graph.sampling->retained_by_type.end()) total.retained = recorded->second;
  }
  return totals;
}

}  // namespace

std::vector<TypeTotal> live_type_totals(const HeapGraph& graph, const DominatorTree& tree) {
  std::vector<TypeTotal> totals;
  std::vector<uint32_t> row_of_type;
  std::unordered_map<std::string_view, uint32_t> rows;
  for (const TypeInfo& type : graph.types) {
    const auto [row, fresh] = rows.try_emplace(type.name, totals.size());
    if (fresh) totals.push_back({type.name});
    row_of_type.push_back(row->second);
  }

  require_memory(2 * sizeof(NodeId) * tree.top());
  // Both hold a node plus one, so that fresh pages mean "none".
  BulkArray<NodeId> first_child(size_t{tree.top()} + 1);
  BulkArray<NodeId> next_sibling(first_child.size());
  for (NodeId node = tree.top(); node-- > 0;) {
    if (tree.is_live(node)) next_sibling[node] = std::exchange(first_child[tree.parent(node)], node + 1);
  }

  std::vector<uint32_t> open_instances(totals.size());
  NodeId node = tree.top();
  while (true) {
    if (tree.is_object(node)) {
      const uint32_t row = row_of_type[graph.node_types[node]];
      totals[row].count += graph.count_of(node);
      totals[row].bytes += graph.sizes[node];
      if (open_instances[row]++ == 0) {
        totals[row].retained += tree.retained_size(node);
        totals[row].retained_native += tree.retained_native()[node];
      }
    }
    NodeId next = first_child[node];
    for (; next == 0; node = tree.parent(node)) {
      if (node == tree.top()) return merge_by_name(with_recorded_retained(std::move(totals), graph));
      if (tree.is_object(node)) --open_instances[row_of_type[graph.node_types[node]]];
      next = next_sibling[node];
    }
    node = next - 1;
  }
}

}  // namespace heaproot
