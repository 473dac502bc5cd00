#include "analysis/heaps/heap_lookup.h"

#include <filesystem>

#include "analysis/heaps/index_lookup.h"
#include "base/shell.h"
#include "heapgraph/index/index_records.h"

namespace heaproot {
namespace {

/// A question about this many objects takes a second or more.
constexpr NodeId kObjectsWorthAnIndex = 5'000'000;

class WholeHeapLookup final : public HeapLookup {
 public:
  WholeHeapLookup(std::shared_ptr<LoadedHeap> loaded, Work work)
      : HeapLookup(std::move(loaded)), work_(std::move(work)) {}

  Status fetch(std::span<const NodeId> /*nodes*/) override { return {}; }
  Status fetch_groups(std::span<const DominatorGroup> /*groups*/, std::span<const uint32_t> /*chosen*/) override {
    return {};
  }
  Result<NodeId> object_at(Address address) override { return heap->object_at(address); }
  const DominatorTree& dominators() override { return heap->dominators(work_); }
  Result<std::vector<DominatorGroup>> groups(uint32_t depth) override {
    return groups_beneath(*heap->groups(depth, work_), 0, depth);
  }
  Result<std::vector<TypeTotal>> live_types() override { return heap->live_types(work_); }
  ObjectCounts counts() override { return heap->counts(); }
  Result<const OwnershipTree*> owners() override { return &heap->owners(work_); }

  /// One scan costs less than the index of all referrers.
  Result<Referrers> referrers(NodeId node, Page page) override {
    const HeapGraph& graph = heap->graph;
    std::vector<Reference> all;
    NodeId holder = 0;
    for (EdgeId edge = 0; edge < graph.targets.size(); ++edge) {
      if (graph.targets[edge] != node) continue;
      // Where millions refer to one object, the next holder is near.
      constexpr NodeId kNear = 64;
      if (edge >= graph.first_edge[std::min(holder + kNear, graph.node_count())]) holder = graph.holder_of(edge);
      while (edge >= graph.first_edge[holder + 1]) ++holder;
      all.push_back({holder, edge});
    }
    std::ranges::stable_partition(all, [&tree = dominators()](Reference one) { return tree.is_live(one.holder); });
    const std::span<const Reference> listed = page.of(all);
    return Referrers{all.size(), {listed.begin(), listed.end()}};
  }

  Result<RootPaths> root_paths(NodeId node, size_t limit) override {
    const GroupIndex& index = heap->index(LoadedHeap::Index::Referrers, work_);
    return find_root_paths(heap->graph, [&](NodeId referred) { return index[referred]; }, node, limit);
  }

  std::optional<Hint> index_hint() const override {
    if (heap->graph.node_count() < kObjectsWorthAnIndex || heap->facts.format == "hrindex" || heap->facts.pause_ms)
      return std::nullopt;
    std::filesystem::path index = heap->path;
    return Hint{"For further questions, make an index, which answers at once.",
                command_line({"convert", heap->path, "-o", index.replace_extension(".hrindex").string()})};
  }

 private:
  Work work_;
};

}  // namespace

Result<std::unique_ptr<HeapLookup>> open_lookup(const std::string& path, const AnalysisOptions& options,
                                                uint32_t depth) {
  // Each of these changes the answers that an index has ready.
  if (options.without.empty() && options.input.app_patterns.empty() && depth <= kIndexedDepth &&
      !kept_heap(path, options)) {
    HR_TRY(indexed, open_index_lookup(path, options.input.work));
    if (indexed && options.input.on_open) options.input.on_open(indexed->heap->facts);
    if (indexed) return std::move(indexed);
  }
  HR_TRY(heap, load_heap(path, options));
  return std::make_unique<WholeHeapLookup>(std::move(heap), options.input.work);
}

}  // namespace heaproot
