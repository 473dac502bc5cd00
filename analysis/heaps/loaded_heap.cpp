#include "analysis/heaps/loaded_heap.h"

#include <fmt/format.h>

#include "analysis/heaps/heap_cache.h"
#include "analysis/heaps/instance_sets.h"
#include "base/shell.h"
#include "base/text.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/root_paths.h"

namespace heaproot {

LoadedHeap::LoadedHeap(std::string given_path, std::unique_ptr<HeapInput> given_input, HeapGraph given_graph,
                       std::optional<ClearedPaths> given_cleared)
    : graph_(std::move(given_graph)),
      path(std::move(given_path)),
      facts(given_input->facts()),
      warnings(given_input->warnings()),
      cleared(std::move(given_cleared)),
      input_(std::move(given_input)) {}

const DominatorTree& LoadedHeap::dominators(const Work& work) const {
  return dominators_.get([&] { return DominatorTree(graph, work); });
}

const OwnershipTree& LoadedHeap::owners(const Work& work) const {
  return owners_.get([&] {
    OwnershipBuilder builder(1, work);
    builder.add(0, graph);
    return builder.finish();
  });
}

const ObjectSet& LoadedHeap::instances_of(TypeId type) const {
  return instances_.get([&] { return instances_by_type(graph); })[type];
}

const GroupIndex& LoadedHeap::index(Index which, const Work& work) const {
  return indexes_[static_cast<size_t>(which)].get([&] { return build_index(which, work); });
}

GroupIndex LoadedHeap::build_index(Index which, const Work& work) const {
  const auto ascending = [](size_t groups, size_t members, auto group_of) {
    return GroupIndex(groups, members, [&](auto add) {
      for (auto member = static_cast<uint32_t>(members); member-- > 0;) {
        if (const size_t group = group_of(member); group < groups) add(group, member);
      }
    });
  };
  const NodeId nodes = graph.node_count();
  switch (which) {
    case Index::Referrers: return index_referrers(graph);
    case Index::EdgesByTarget:
      return ascending(nodes, graph.targets.size(), [&](EdgeId edge) { return graph.targets[edge]; });
    case Index::ObjectsByType:
      return ascending(graph.types.size(), nodes, [&](NodeId node) { return graph.node_types[node]; });
    case Index::ObjectsByDominator: break;
  }
  return ascending(nodes, nodes, [&tree = dominators(work)](NodeId node) { return tree.parent(node); });
}

const ProcessDetails* LoadedHeap::details() const {
  const std::lock_guard lock(input_mutex_);
  return input_->details();
}

const Result<HeapTotals>& LoadedHeap::totals() const {
  return totals_.get([&] {
    const std::lock_guard lock(input_mutex_);
    return input_->totals();
  });
}

DefinedTypes LoadedHeap::defined_types() const {
  const std::lock_guard lock(input_mutex_);
  return input_->defined_types();
}

const ThreadStates& LoadedHeap::thread_states() const {
  const std::lock_guard lock(input_mutex_);
  static const ThreadStates kNone;
  return input_ ? input_->thread_states() : kNone;
}

std::vector<CodePlace> LoadedHeap::exception_trace(Address trace) const {
  const std::lock_guard lock(input_mutex_);
  return input_->exception_trace(trace);
}

Bytes LoadedHeap::memory_bytes() const {
  // Round figures for the names, lists and maps that hang from each.
  constexpr Bytes kPerType = 2 * kKiB;
  constexpr Bytes kPerOwnerPath = 512;
  Bytes bytes = (input_ ? input_->memory_bytes() : 0) + graph.array_bytes() +
                graph.entry_counts.capacity() * sizeof(EntryCount) + graph.native.capacity() * sizeof(NativeHolding) +
                graph.types.size() * kPerType;
  for (const Root& root : graph.roots) bytes += sizeof root + root.targets.capacity() * sizeof(NodeId);
  if (graph.sampling) bytes += (2 * graph.sampling->counts.size() + graph.targets.size()) * sizeof(uint32_t);
  if (const DominatorTree* tree = dominators_.if_built()) bytes += tree->memory_bytes();
  if (const OwnershipTree* tree = owners_.if_built()) bytes += tree->paths.size() * kPerOwnerPath;
  if (instances_.if_built() != nullptr) bytes += kInstanceSetBytesPerObject * graph.node_count();
  for (const BuiltOnce<GroupIndex>& index : indexes_) {
    if (const GroupIndex* built = index.if_built()) bytes += built->memory_bytes();
  }
  return bytes;
}

Result<std::shared_ptr<LoadedHeap>> load_heap(const std::string& path, const AnalysisOptions& options,
                                              std::unique_ptr<HeapInput>* without_graph) {
  const auto load = [&]() -> Result<std::shared_ptr<LoadedHeap>> {
    HR_TRY(input, open_heap_input(path, options.input));
    Result<HeapGraph> graph = input->graph();
    if (graph && !options.without.empty()) {
      HR_TRY(cleared, clear_paths(options.without, *graph, options.input.work));
      return std::make_shared<LoadedHeap>(path, std::move(input), std::move(*graph), std::move(cleared));
    }
    if (graph) return std::make_shared<LoadedHeap>(path, std::move(input), std::move(*graph));
    if (without_graph != nullptr) *without_graph = std::move(input);
    return tl::unexpected(std::move(graph.error()));
  };
  return options.cache != nullptr && options.without.empty() ? options.cache->find_or_load(path, options.input, load)
                                                             : load();
}

std::shared_ptr<const HeapGraph> graph_alone(const std::shared_ptr<LoadedHeap>& heap) {
  if (heap.use_count() == 1) heap->input_.reset();
  return {heap, &heap->graph};
}

Result<NodeId> LoadedHeap::object_at(Address address) const {
  const NodeId node = graph.node_at(address);
  if (node != kNoNode) return node;
  return fail(ErrorCode::NoSuchObject,
              fmt::format("{} has no object at {}; {}", path, format_address(address),
                          graph.sampling ? "it is a sample, which keeps the addresses of few objects"
                                         : "objects move, so an address holds for one dump only"),
              {{"Find the addresses of a type's objects.", command_line({"paths", path, "--type", "TYPE"})}});
}

}  // namespace heaproot
