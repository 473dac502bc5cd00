#include "heapgraph/heap_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <ranges>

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

void HeapGraph::allocate(NodeId nodes, EdgeId edges, PageUse use) {
  // What dominators or owners take, as measured on the benchmark heaps.
  constexpr Bytes kAnalysisPerNode = 6;
  constexpr Bytes kAnalysisPerEdge = 5;
  constexpr Bytes kSizeAndFirstEdge = 4;
  size_t most_links = 0;
  for (const TypeInfo& type : types) most_links = std::max(most_links, type.links.size());
  if (use != PageUse::Sparse) {
    require_memory((kSizeAndFirstEdge + NarrowArray::bytes_each(types.size())) * nodes +
                       (sizeof(NodeId) + NarrowArray::bytes_each(most_links)) * edges,
                   kAnalysisPerNode * nodes + kAnalysisPerEdge * edges);
  }
  node_types = NarrowArray(nodes, types.size(), use);
  sizes = SizeArray(nodes, use);
  first_edge = EdgeStarts(nodes, use);
  targets = BulkArray<NodeId>(edges, use);
  labels = NarrowArray(edges, most_links, use);
}

Bytes HeapGraph::array_bytes() const {
  return node_types.memory_bytes() + sizes.memory_bytes() + first_edge.memory_bytes() +
         targets.size() * sizeof(NodeId) + labels.memory_bytes();
}

NodeId HeapGraph::holder_of(EdgeId edge) const {
  return *std::ranges::partition_point(std::views::iota(NodeId{0}, node_count()),
                                       [&](NodeId node) { return first_edge[node + 1] <= edge; });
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

NativeHolding HeapGraph::native_of(NodeId node) const {
  const auto found = std::ranges::lower_bound(native, node, {}, &NativeHolding::node);
  return found != native.end() && found->node == node ? *found : NativeHolding{node};
}

}  // namespace heaproot
