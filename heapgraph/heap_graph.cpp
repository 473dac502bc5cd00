#include "heapgraph/heap_graph.h"

#include <algorithm>
#include <numeric>

namespace heaproot {

std::string_view root_kind_name(RootKind kind) {
  switch (kind) {
    case RootKind::Static: return "static";
    case RootKind::ThreadStatic: return "thread_static";
    case RootKind::Handle: return "handle";
    case RootKind::Finalizer: return "finalizer";
    case RootKind::Stack: return "stack";
    case RootKind::Other: break;
  }
  return "other";
}

void HeapGraph::allocate(NodeId nodes, EdgeId edges) {
  node_types = BulkArray<TypeId>(nodes);
  sizes = SizeArray(nodes);
  first_edge = BulkArray<EdgeId>(size_t{nodes} + 1);
  first_edge.back() = edges;
  targets = BulkArray<NodeId>(edges);
  labels = BulkArray<Label>(edges);
}

uint64_t HeapGraph::object_count() const {
  return sampling ? std::accumulate(sampling->counts.begin(), sampling->counts.end(), uint64_t{0}) : node_count();
}

double HeapGraph::squared_sizes_of(NodeId node) const {
  const double count = count_of(node);
  const double mean = static_cast<double>(sizes[node]) / count;
  const double deviation =
      is_folded(node) && !sampling->size_deviations.empty() ? sampling->size_deviations[node - sampling->kept] : 0;
  return count * (mean * mean + deviation * deviation);
}

NodeId HeapGraph::node_at(Address address) const {
  const NodeId node = addresses.first_ending_after(address, sizes);
  return node < node_count() && !is_folded(node) && address_of(node) <= address ? node : kNoNode;
}

std::optional<uint32_t> HeapGraph::entry_count(NodeId node) const {
  const auto found = std::ranges::lower_bound(entry_counts, node, {}, &EntryCount::node);
  return found != entry_counts.end() && found->node == node ? std::optional(found->count) : std::nullopt;
}

Bitset HeapGraph::live_nodes() const {
  Bitset live(node_count());
  std::vector<NodeId> pending;
  const auto reach = [&](std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) {
      if (live.insert(node)) pending.push_back(node);
    }
  };
  for (const Root& root : roots) reach(root.targets);
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    reach(references(node));
  }
  return live;
}

}  // namespace heaproot
