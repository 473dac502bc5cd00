#include "analysis/heaps/index_lookup.h"

#include "heapgraph/index/index_reader.h"

namespace heaproot {
namespace {

/// What an excerpt of a heap lasts as long as.
struct Excerpt {
  Excerpt(const std::string& path, std::unique_ptr<IndexReader> given_reader, Snapshot header)
      : reader(std::move(given_reader)), heap(path, std::move(header)) {}

  std::unique_ptr<IndexReader> reader;
  LoadedHeap heap;
};

class IndexLookup final : public HeapLookup {
 public:
  explicit IndexLookup(const std::shared_ptr<Excerpt>& excerpt)
      : HeapLookup({excerpt, &excerpt->heap}), reader_(*excerpt->reader), graph_(excerpt->heap.graph_to_fill()) {}

  Status fetch(std::span<const NodeId> nodes) override { return reader_.fetch(nodes, graph_); }

  Result<NodeId> object_at(Address address) override {
    HR_CHECK(reader_.fetch_at(address, graph_));
    HR_TRY(node, heap->object_at(address));
    HR_CHECK(fetch(std::array{node}));
    return node;
  }

  const DominatorTree& dominators() override { return reader_.dominators(); }
  Result<std::vector<DominatorGroup>> groups(uint32_t depth) override { return reader_.groups(depth); }
  Result<std::vector<TypeTotal>> live_types() override { return reader_.live_types(); }
  ObjectCounts counts() override { return reader_.counts(); }

  Status fetch_groups(std::span<const DominatorGroup> groups, std::span<const uint32_t> chosen) override {
    std::vector<NodeId> nodes;
    for (const uint32_t group : chosen) nodes.push_back(groups[group].largest);
    HR_CHECK(fetch(nodes));
    for (NodeId& node : nodes) node = dominators().parent(node);
    if (std::ranges::count(nodes, kNoNode) > 0) return reader_.damaged("its dominators make no sense");
    return fetch(nodes);
  }

  Result<const OwnershipTree*> owners() override {
    HR_TRY(tree, reader_.owners());
    return &owners_.emplace(std::move(tree));
  }

  Result<Referrers> referrers(NodeId node, Page page) override {
    HR_TRY(stored, reader_.referrers(node));
    const std::vector<NodeId> holders(stored.rbegin(), stored.rend());
    HR_CHECK(fetch(page.of(holders)));
    Referrers found{holders.size()};
    // A holder comes once for each of its references, so the page may start among them.
    size_t rank = std::min(page.offset, holders.size());
    while (rank > 0 && rank < holders.size() && holders[rank - 1] == holders[rank]) --rank;
    for (EdgeId edge = 0; rank < std::min(page.end(), holders.size()); ++rank, ++edge) {
      const NodeId holder = holders[rank];
      if (rank == 0 || holders[rank - 1] != holder) edge = graph_.first_edge[holder];
      while (edge < graph_.first_edge[holder + 1] && graph_.targets[edge] != node) ++edge;
      if (edge >= graph_.first_edge[holder + 1]) return reader_.damaged("its references make no sense");
      if (rank >= page.offset) found.page.push_back({holder, edge});
    }
    return found;
  }

  Result<RootPaths> root_paths(NodeId node, size_t limit) override {
    Status outcome;
    const auto referrers_of = [&](NodeId referred) {
      Result<std::span<const NodeId>> found = reader_.referrers(referred);
      if (!found) outcome = tl::unexpected(found.error());
      return found.value_or(std::span<const NodeId>());
    };
    RootPaths found = find_root_paths(graph_, referrers_of, node, limit);
    HR_CHECK(outcome);
    for (const RootPath& path : found.paths) {
      HR_CHECK(fetch(path.nodes));
      const auto is_no_edge = [&](NodeId from, NodeId to) { return !find_edge(graph_, from, to); };
      if (std::ranges::adjacent_find(path.nodes, is_no_edge) != path.nodes.end())
        return reader_.damaged("its references make no sense");
    }
    return found;
  }

 private:
  IndexReader& reader_;
  HeapGraph& graph_;
  std::optional<OwnershipTree> owners_;
};

}  // namespace

Result<std::unique_ptr<HeapLookup>> open_index_lookup(const std::string& path, const Work& work) {
  Snapshot header;
  HR_TRY(reader, IndexReader::open(path, work, header));
  if (!reader) return nullptr;
  return std::make_unique<IndexLookup>(std::make_shared<Excerpt>(path, std::move(reader), std::move(header)));
}

}  // namespace heaproot
