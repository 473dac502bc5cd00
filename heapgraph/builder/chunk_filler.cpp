#include "heapgraph/builder/chunk_filler.h"

#include <array>

#include "dumpreader/clr/heap_walker.h"

namespace heaproot {
namespace {

constexpr size_t kBatch = 1024;

/// Turns addresses into nodes a batch at a time, so that the cache misses of many lookups overlap.
class EdgeWriter {
 public:
  EdgeWriter(const ObjectIndex& index, HeapGraph& graph, ChunkOutput& out)
      : nodes_(index), graph_(graph), out_(out), next_(out.first_edge) {}

  EdgeId next_edge() const { return next_ + count_; }

  /// Ignores null, without a branch that could not be predicted.
  void add(Address target, Label label) {
    if (count_ == kBatch) flush();
    addresses_[count_] = target;
    labels_[count_] = label;
    count_ += target != 0 ? 1 : 0;
  }

  [[gnu::noinline]] void flush() {
    constexpr EdgeId kAhead = 48;
    // More edges than the census counted mean that the file has changed; they are dropped, and that is reported.
    const EdgeId first = std::min(next_, out_.end_edge);
    const EdgeId count = std::min(count_, out_.end_edge - first);
    NodeId* const targets = graph_.targets.data() + first;
    ObjectIndex::Reader nodes = nodes_;
    uint64_t dangling = 0;
    for (EdgeId index = 0; index < count; ++index) {
      if (index + kAhead < count) nodes.prefetch(addresses_[index + kAhead]);
      targets[index] = nodes.at(addresses_[index]);
      dangling += targets[index] == kNoNode ? 1 : 0;
    }
    graph_.labels.set_all<Label>(first, std::span(labels_).first(count));
    out_.dangling += dangling;
    next_ += std::exchange(count_, 0);
  }

 private:
  ObjectIndex::Reader nodes_;
  HeapGraph& graph_;
  ChunkOutput& out_;
  EdgeId next_;
  EdgeId count_ = 0;
  std::array<Address, kBatch> addresses_{};
  std::array<Label, kBatch> labels_{};
};

/// Writes a batch of nodes to one array after the other, which keeps each loop's state in registers.
class NodeWriter {
 public:
  NodeWriter(HeapGraph& graph, ChunkOutput& out) : graph_(graph), out_(out), next_(out.first_node) {}

  void add(const HeapObject& object, TypeId type, EdgeId first_edge) {
    if (count_ == kBatch) flush();
    addresses_[count_] = object.address;
    sizes_[count_] = object.size;
    types_[count_] = type;
    first_edges_[count_++] = first_edge;
  }

  [[gnu::noinline]] void flush() {
    const NodeId first = next_;
    const NodeId count = std::exchange(count_, 0);
    next_ += count;
    graph_.node_types.set_all<TypeId>(first, std::span(types_).first(count));
    for (NodeId index = 0; index < count; ++index) graph_.sizes.set(first + index, sizes_[index]);
    for (NodeId index = 0; index < count; ++index) out_.addresses.add(first + index, addresses_[index], sizes_[index]);
    NodeId index = 0;
    for (; index < count && first + index < EdgeStarts::next_block(out_.first_node); ++index)
      out_.leading_first_edges.push_back(first_edges_[index]);
    for (; index < count; ++index) graph_.first_edge.set(first + index, first_edges_[index]);
  }

 private:
  HeapGraph& graph_;
  ChunkOutput& out_;
  NodeId next_;
  NodeId count_ = 0;
  std::array<Address, kBatch> addresses_{};
  std::array<Bytes, kBatch> sizes_{};
  std::array<TypeId, kBatch> types_{};
  std::array<EdgeId, kBatch> first_edges_{};
};

template <typename Word>
[[gnu::flatten]] void fill_chunk(HeapWalker<Word>& walker, const ObjectRun& run, std::span<const NodeRecipe> recipes,
                                 const ObjectIndex& index, const BlockIndex* blocks, HeapGraph& graph,
                                 ChunkOutput& out) {
  EdgeWriter edges(index, graph, out);
  NodeWriter nodes(graph, out);
  NodeId node = out.first_node;
  auto dependent = out.dependents.begin();
  out.addresses = AddressMap(graph.addresses.alignment());
  walker.walk(run, [&](const HeapObject& object) {
    if (object.shape->is_free) return true;
    if (node == out.end_node || object.shape->index >= recipes.size()) return false;
    const NodeRecipe& recipe = recipes[object.shape->index];
    if (recipe.labels.size() != object.shape->reference_offsets.size()) return false;
    nodes.add(object, recipe.type, edges.next_edge());

    if (recipe.count_rule.formula != CountFormula::None) {
      const uint8_t* bytes = walker.view(object.address, object.size - sizeof(Word));
      if (bytes != nullptr) out.entry_counts.push_back({node, recipe.count_rule.apply(bytes)});
    }
    if constexpr (sizeof(Word) == 8) {
      if (blocks != nullptr && !recipe.pointer_fields.slots.empty())
        collect_pointers(walker, object, node, recipe.pointer_fields, *blocks, out.pointers);
    }
    const Label* const labels = recipe.labels.data();
    walker.for_each_reference(object, [&](size_t slot, Address target) { edges.add(target, labels[slot]); });
    if (object.shape->loader_allocator != 0) edges.add(object.shape->loader_allocator, recipe.loader_allocator_label);
    for (; dependent != out.dependents.end() && dependent->key == node; ++dependent) {
      dependent->edge = edges.next_edge();
      edges.add(dependent->value, 0);
    }
    ++node;
    return true;
  });
  edges.flush();
  nodes.flush();
  out.matches_census = node == out.end_node && edges.next_edge() == out.end_edge;
}

}  // namespace

void fill_chunks(ManagedHeap& heap, const HeapCensus& census, const ObjectIndex& index,
                 std::span<const NodeRecipe> recipes, const BlockIndex* blocks, const Work& work,
                 std::span<ChunkOutput> outputs, HeapGraph& graph) {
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
}

}  // namespace heaproot
