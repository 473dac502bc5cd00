#include "heapgraph/heap_graph.h"

#include <algorithm>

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

NodeId HeapGraph::node_at(Address address) const {
  const NodeId node = addresses.first_ending_after(address, sizes);
  return node < node_count() && address_of(node) <= address ? node : kNoNode;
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
