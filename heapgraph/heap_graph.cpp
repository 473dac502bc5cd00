#include "heapgraph/heap_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/memory_need.h"
#include "base/text.h"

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

Status check_graph_size(uint64_t objects, uint64_t references) {
  // Ids have 32 bits, and the dominator tree needs some for the roots.
  constexpr uint64_t kMostObjects = 4'000'000'000;
  constexpr uint64_t kMostReferences = 4'290'000'000;
  if (objects <= kMostObjects && references <= kMostReferences) return {};
  return fail(
      ErrorCode::LimitExceeded,
      fmt::format("the heap has {} objects and {} references; a graph holds at most {} and {}", format_count(objects),
                  format_count(references), format_count(kMostObjects), format_count(kMostReferences)),
      {{"Counts by type need no graph.", "heaproot types DUMP --all"}});
}

void HeapGraph::allocate(NodeId nodes, EdgeId edges) {
  // What dominators or owners take, as measured on the benchmark heap.
  constexpr Bytes kAnalysisPerNode = 20;
  require_memory(array_bytes(nodes, edges), kAnalysisPerNode * nodes);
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
  for (const Root& root : roots) mark_from(root.targets, live);
  return live;
}

void HeapGraph::mark_from(std::span<const NodeId> starts, Bitset& marked) const {
  std::vector<NodeId> pending;
  const auto reach = [&](std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) {
      if (marked.insert(node)) pending.push_back(node);
    }
  };
  // Several at a time, so that the cache misses of their edges overlap.
  std::array<NodeId, 32> batch{};
  for (reach(starts); !pending.empty();) {
    const std::span<NodeId> taken = std::span(batch).first(std::min(batch.size(), pending.size()));
    for (NodeId& node : taken) {
      node = pending.back();
      pending.pop_back();
      prefetch(targets.data() + first_edge[node]);
    }
    for (const NodeId node : taken) reach(references(node));
  }
}

NativeHolding HeapGraph::native_of(NodeId node) const {
  const auto found = std::ranges::lower_bound(native, node, {}, &NativeHolding::node);
  return found != native.end() && found->node == node ? *found : NativeHolding{node};
}

}  // namespace heaproot
