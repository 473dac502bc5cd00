#include "heapgraph/builder/graph_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/builder/chunk_filler.h"
#include "heapgraph/builder/dangling_edges.h"
#include "heapgraph/builder/dependent_links.h"
#include "heapgraph/builder/root_builder.h"
#include "heapgraph/builder/type_table.h"
#include "heapgraph/lost_roots.h"
#include "heapgraph/marking.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot {
namespace {

Result<std::vector<ChunkOutput>> plan_chunks(const HeapCensus& census, std::span<DependentEdge> dependents) {
  std::vector<ChunkOutput> outputs;
  uint64_t nodes = 0;
  uint64_t edges = 0;
  for (const HeapChunk& chunk : census.chunks) {
    ChunkOutput& out = outputs.emplace_back();
    out.first_node = static_cast<NodeId>(nodes);
    out.first_edge = static_cast<EdgeId>(edges);
    nodes += chunk.objects;
    const size_t count = std::ranges::lower_bound(dependents, nodes, {}, &DependentEdge::key) - dependents.begin();
    out.dependents = dependents.first(count);
    dependents = dependents.subspan(count);
    edges += chunk.references + count;
    out.end_node = static_cast<NodeId>(nodes);
    out.end_edge = static_cast<EdgeId>(edges);
  }
  HR_CHECK(check_graph_size(nodes, edges));
  return outputs;
}

/// Returns how many of them live objects held.
uint64_t settle_dangling_edges(HeapGraph& graph, bool is_sound_sweep, const Work& work) {
  const std::vector<NodeId> holders = remove_dangling_edges(graph);
  if (is_sound_sweep) drop_stale_words(graph, holders, work);
  const Bitset live = live_nodes(graph, work);
  return std::ranges::count_if(holders, [&](NodeId node) { return live.test(node); });
}

}  // namespace

CountedHeap::CountedHeap(ManagedHeap& heap, const Work& work)
    : index(*heap.target.memory, heap.gc.segments, heap.layout().object.alignment),
      census(take_census(heap, work, &index)) {
  index.finish();
}

Result<HeapGraph> build_graph(ManagedHeap& heap, const CountedHeap& counted, std::vector<AssemblyOrigin> assemblies,
                              const StackReader& stacks, NativeReader* native, const Work& work, Warnings& warnings) {
  const ObjectIndex& index = counted.index;
  const HeapCensus& census = counted.census;
  std::ranges::move(census.warnings(heap.target.os), std::back_inserter(warnings));

  const Found<Handle> handles = read_handles(heap.memory, heap.runtime);
  std::vector<DependentEdge> dependents = dependent_edges(handles.items, index);
  HR_TRY(outputs, plan_chunks(census, dependents));

  HeapGraph graph;
  graph.assemblies = std::move(assemblies);
  graph.addresses = AddressMap(heap.layout().object.alignment);
  graph.pointer_size = heap.layout().pointer_size;
  const std::vector<NodeRecipe> recipes = describe_types(heap, census, graph);
  graph.allocate(static_cast<NodeId>(census.objects), outputs.empty() ? 0 : outputs.back().end_edge);

  const BlockIndex* blocks = native != nullptr ? native->blocks() : nullptr;
  // Filling reads the heap through buffers of its own.
  auto statics = work.meanwhile([&] { return heap.read_statics(); });
  fill_chunks(heap, census, index, recipes, blocks, work, outputs, graph);

  uint64_t dangling = 0;
  std::vector<ManagedPointer> pointers;
  for (ChunkOutput& slot : outputs) {
    const ChunkOutput out = std::move(slot);
    if (!out.matches_census) {
      return fail(ErrorCode::Io, "the dump changed while it was being read", {{"Wait until it is fully written.", ""}});
    }
    graph.addresses.append(out.addresses);
    graph.entry_counts.insert(graph.entry_counts.end(), out.entry_counts.begin(), out.entry_counts.end());
    for (NodeId node = out.first_node; const EdgeId edge : out.leading_first_edges) graph.first_edge.set(node++, edge);
    pointers.insert(pointers.end(), out.pointers.begin(), out.pointers.end());
    dangling += out.dangling;
  }
  graph.first_edge.set(graph.node_count(), static_cast<EdgeId>(graph.targets.size()));

  add_roots(heap, statics.get(), handles, stacks, index, graph, warnings);
  label_dependent_edges(heap, dependents, graph);
  mark_origins(graph, OriginClassifier(heap.program_name()));
  const bool is_sound_sweep =
      !heap.gc.unswept.empty() && warnings.empty() && !heap.gc.collecting && !heap.gc.segments_lost;
  if (const uint64_t lost = dangling > 0 ? settle_dangling_edges(graph, is_sound_sweep, work) : 0; lost > 0) {
    warnings.push_back({"dangling_references",
                        fmt::format("{} from live objects lead to no object, so what lay behind has no known holder",
                                    format_count(lost, "reference")),
                        true,
                        {collect_dump_hint(heap.target.os)}});
  }
  // Each of those warnings means that a holder may be missing.
  const bool may_lack_holders = !warnings.empty() || heap.gc.collecting || heap.gc.segments_lost;
  const Bytes unknown = may_lack_holders ? add_lost_root(graph) : 0;
  if (native != nullptr) native->add_to(graph, index, std::move(pointers), warnings);
  if (std::optional<MemoryAccount>& account = graph.memory) {
    // It belongs neither to the live objects nor to the garbage.
    const Bytes moved = std::min(unknown, (*account)[MemoryPart::GcLive]);
    (*account)[MemoryPart::GcLive] -= moved;
    (*account)[MemoryPart::Other] += moved;
  }
  return graph;
}

}  // namespace heaproot
