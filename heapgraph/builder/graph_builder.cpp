#include "heapgraph/builder/graph_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/heap_walker.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/builder/assembly_origins.h"
#include "heapgraph/builder/dependent_links.h"
#include "heapgraph/builder/root_builder.h"
#include "heapgraph/builder/type_table.h"
#include "heapgraph/lost_roots.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot {
namespace {

/// Where one chunk's nodes and edges go, and what else it yields.
struct ChunkOutput {
  NodeId first_node = 0;
  NodeId end_node = 0;
  EdgeId first_edge = 0;
  EdgeId end_edge = 0;
  std::span<DependentEdge> dependents;

  AddressMap addresses;
  std::vector<EntryCount> entry_counts;
  std::vector<std::pair<NodeId, Bytes>> huge_objects;
  std::vector<ManagedPointer> pointers;
  /// References to something that is no object. They are kNoNode in the graph until they are removed.
  uint64_t dangling = 0;
  bool matches_census = false;
};

/// Turns addresses into nodes a batch at a time, so that the cache misses of many lookups overlap.
class EdgeWriter {
 public:
  EdgeWriter(const ObjectIndex& index, HeapGraph& graph, ChunkOutput& out)
      : nodes_(index), targets_(graph.targets.data()), labels_(graph.labels.data()), out_(out), next_(out.first_edge) {}

  EdgeId next_edge() const { return next_ + count_; }

  void add(Address target, Label label) {
    if (count_ == kBatch) flush();
    batch_[count_] = target;
    batch_labels_[count_++] = label;
  }

  [[gnu::noinline]] void flush() {
    // More edges than the census counted mean that the file has changed; they are dropped, and that is reported.
    const EdgeId room = out_.end_edge - std::min(next_, out_.end_edge);
    for (EdgeId index = 0; index < std::min(count_, room); ++index) {
      const NodeId target = targets_[next_ + index] = nodes_.at(batch_[index]);
      labels_[next_ + index] = batch_labels_[index];
      out_.dangling += static_cast<uint64_t>(target == kNoNode);
    }
    next_ += std::exchange(count_, 0);
  }

 private:
  static constexpr EdgeId kBatch = 1024;

  ObjectIndex::Reader nodes_;
  NodeId* targets_;
  Label* labels_;
  ChunkOutput& out_;
  EdgeId next_;
  EdgeId count_ = 0;
  std::array<Address, kBatch> batch_{};
  std::array<Label, kBatch> batch_labels_{};
};

template <typename Word>
[[gnu::flatten]] void fill_chunk(HeapWalker<Word>& walker, const ObjectRun& run, const std::vector<NodeRecipe>& recipes,
                                 const ObjectIndex& index, const BlockIndex* blocks, HeapGraph& graph,
                                 ChunkOutput& out) {
  EdgeWriter edges(index, graph, out);
  NodeId node = out.first_node;
  auto dependent = out.dependents.begin();
  out.addresses = AddressMap(graph.addresses.alignment());
  walker.walk(run, [&](const HeapObject& object) {
    if (object.shape->is_free) return true;
    if (node == out.end_node || object.shape->index >= recipes.size()) return false;
    const NodeRecipe& recipe = recipes[object.shape->index];
    if (recipe.labels.size() != object.shape->reference_offsets.size()) return false;
    graph.node_types[node] = recipe.type;
    graph.first_edge[node] = edges.next_edge();
    if (object.size < SizeArray::kLarge) {
      graph.sizes.set(node, object.size);
    } else {
      out.huge_objects.emplace_back(node, object.size);
    }
    out.addresses.add(node, object.address, object.size);

    if (recipe.count_rule.formula != CountFormula::None) {
      const uint8_t* bytes = walker.view(object.address, object.size - sizeof(Word));
      if (bytes != nullptr) out.entry_counts.push_back({node, recipe.count_rule.apply(bytes)});
    }
    if constexpr (sizeof(Word) == 8) {
      if (blocks != nullptr && !recipe.pointer_fields.slots.empty())
        collect_pointers(walker, object, node, recipe.pointer_fields, *blocks, out.pointers);
    }
    walker.for_each_reference(object, [&](size_t slot, Address target) { edges.add(target, recipe.labels[slot]); });
    if (object.shape->loader_allocator != 0) edges.add(object.shape->loader_allocator, recipe.loader_allocator_label);
    for (; dependent != out.dependents.end() && dependent->key == node; ++dependent) {
      dependent->edge = edges.next_edge();
      edges.add(dependent->value, 0);
    }
    ++node;
    return true;
  });
  edges.flush();
  out.matches_census = node == out.end_node && edges.next_edge() == out.end_edge;
}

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

/// Returns how many of them live objects held. Garbage may rightly point at freed memory.
uint64_t remove_dangling_edges(HeapGraph& graph) {
  std::vector<NodeId> holders;
  EdgeId kept = 0;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    for (EdgeId edge = std::exchange(graph.first_edge[node], kept); edge < graph.first_edge[node + 1]; ++edge) {
      if (graph.targets[edge] == kNoNode) {
        holders.push_back(node);
        continue;
      }
      graph.targets[kept] = graph.targets[edge];
      graph.labels[kept++] = graph.labels[edge];
    }
  }
  graph.first_edge[graph.node_count()] = kept;
  graph.targets.shrink(kept);
  graph.labels.shrink(kept);
  const Bitset live = graph.live_nodes();
  return std::ranges::count_if(holders, [&](NodeId node) { return live.test(node); });
}

}  // namespace

Result<HeapGraph> build_graph(ManagedHeap& heap, std::vector<AssemblyOrigin> assemblies, const StackReader& stacks,
                              NativeReader* native, const Work& work, Warnings& warnings,
                              std::vector<AddressRange>& unreadable) {
  ObjectIndex index(*heap.target.memory, heap.gc.segments, heap.layout().object.alignment);
  const HeapCensus census = take_census(heap, work, &index);
  index.finish();
  unreadable = census.unreadable;
  std::ranges::move(census.warnings(), std::back_inserter(warnings));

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
  with_pointer_type(heap.layout(), [&]<typename Word>(Word) {
    std::vector<std::unique_ptr<HeapWalker<Word>>> walkers(work.threads);
    work.for_each("Building the graph", outputs.size(), [&](size_t chunk, unsigned worker) {
      auto& walker = walkers[worker];
      if (!walker) walker = std::make_unique<HeapWalker<Word>>(*heap.target.memory, heap.shapes, heap.layout());
      // A local copy, because neighbouring outputs share cache lines with other threads.
      ChunkOutput out = std::move(outputs[chunk]);
      fill_chunk(*walker, census.chunks[chunk].run, recipes, index, blocks, graph, out);
      outputs[chunk] = std::move(out);
    });
  });

  uint64_t dangling = 0;
  std::vector<ManagedPointer> pointers;
  for (ChunkOutput& slot : outputs) {
    const ChunkOutput out = std::move(slot);
    if (!out.matches_census) {
      return fail(ErrorCode::Io, "the dump changed while it was being read", {{"Wait until it is fully written.", ""}});
    }
    graph.addresses.append(out.addresses);
    graph.entry_counts.insert(graph.entry_counts.end(), out.entry_counts.begin(), out.entry_counts.end());
    for (const auto& [node, size] : out.huge_objects) graph.sizes.set(node, size);
    pointers.insert(pointers.end(), out.pointers.begin(), out.pointers.end());
    dangling += out.dangling;
  }

  add_roots(heap, handles, stacks, index, graph, warnings);
  label_dependent_edges(heap, dependents, graph);
  mark_origins(graph, OriginClassifier(read_program_name(heap)));
  if (const uint64_t lost = dangling > 0 ? remove_dangling_edges(graph) : 0; lost > 0) {
    warnings.push_back({"dangling_references",
                        fmt::format("{} from live objects lead to no object, so what lay behind has no known holder",
                                    format_count(lost, "reference")),
                        true,
                        {collect_dump_hint()}});
  }
  // Each of those warnings means that a holder may be missing.
  if (!warnings.empty() || heap.gc.collecting || heap.gc.segments_lost) add_lost_root(graph);
  if (native != nullptr) native->add_to(graph, index, std::move(pointers), warnings);
  return graph;
}

}  // namespace heaproot
