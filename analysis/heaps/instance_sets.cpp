#include "analysis/heaps/instance_sets.h"

#include <algorithm>

#include "base/memory_need.h"

namespace heaproot {
namespace {

/// A set stores ids in blocks of this many, so each block is filled by one call. Its ids also fit in the CPU's cache.
constexpr NodeId kNodesPerBlock = 1U << 16;

}  // namespace

std::vector<ObjectSet> instances_by_type(const HeapGraph& graph) {
  require_memory(kInstanceSetBytesPerObject * graph.node_count());
  std::vector<ObjectSet> sets(graph.types.size());
  std::vector<std::vector<NodeId>> in_block(graph.types.size());
  std::vector<TypeId> types_in_block;
  for (NodeId node = 0; node < graph.node_count();) {
    for (const NodeId end = node + std::min(kNodesPerBlock, graph.node_count() - node); node < end; ++node) {
      const TypeId type = graph.node_types[node];
      if (in_block[type].empty()) types_in_block.push_back(type);
      in_block[type].push_back(node);
    }
    for (const TypeId type : types_in_block) {
      sets[type].add_sorted(in_block[type]);
      in_block[type].clear();
    }
    types_in_block.clear();
  }
  return sets;
}

}  // namespace heaproot
