// Exact paths from the roots to one object.
#pragma once

#include <functional>
#include <vector>

#include "heapgraph/group_index.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

struct RootPath {
  size_t root = 0;
  /// From the root's target to the object.
  std::vector<NodeId> nodes;
};

struct RootPaths {
  /// The earliest tier first, then the shortest.
  std::vector<RootPath> paths;
  /// How many roots reach the object. 0 means that it is garbage.
  size_t root_count = 0;
};

/// For each object, those that refer to it, once for each reference.
GroupIndex index_referrers(const HeapGraph& graph);

/// Gives those of one object, in the order of that index. Only the order of the live ones matters.
using ReferrersOf = std::function<std::span<const NodeId>(NodeId)>;

/// The shortest path from each of at most `limit` roots. The runtime's own arrays are left out when a static
/// explains the object. O(nodes + edges), with 8 bytes an object while it runs.
RootPaths find_root_paths(const HeapGraph& graph, const ReferrersOf& referrers, NodeId object, size_t limit);

/// The first edge from `from` to `to`, if there is one. O(the references of `from`).
std::optional<EdgeId> find_edge(const HeapGraph& graph, NodeId from, NodeId to);

}  // namespace heaproot
