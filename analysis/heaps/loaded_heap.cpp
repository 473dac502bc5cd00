#include "analysis/heaps/loaded_heap.h"

#include <fmt/format.h>

#include "analysis/heaps/heap_cache.h"
#include "analysis/heaps/instance_sets.h"
#include "base/shell.h"
#include "base/text.h"
#include "heapgraph/dominators/live_types.h"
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

const LoadedHeap::Ownership& LoadedHeap::ownership(const Work& work) const {
  return owners_.get([&] {
    OwnershipBuilder builder(1, work);
    return Ownership{builder.add(0, graph), builder.finish()};
  });
}

std::shared_ptr<const std::vector<DominatorGroup>> LoadedHeap::groups(uint32_t depth, const Work& work) const {
  const DominatorTree& tree = dominators(work);
  const std::lock_guard lock(groups_mutex_);
  if (!groups_ || (depth > groups_depth_ && groups_->back().depth == groups_depth_)) {
    // Whoever goes deeper once will do so again.
    const uint32_t deeper = std::max(depth, 2 * groups_depth_);
    groups_ = std::make_shared<std::vector<DominatorGroup>>(group_dominators(graph, tree, deeper, work));
    groups_depth_ = deeper;
  }
  return groups_;
}

const std::vector<TypeTotal>& LoadedHeap::live_types(const Work& work) const {
  return live_types_.get([&] { return live_type_totals(graph, dominators(work), work); });
}

const ObjectCounts& LoadedHeap::counts() const {
  return counts_.get([&] { return count_objects(graph); });
}

const ObjectSet& LoadedHeap::live_objects(const Work& work) const {
  return live_objects_.get([&] {
    const DominatorTree& tree = dominators(work);
    Bitset live(graph.node_count());
    for (NodeId node = 0; node < graph.node_count(); ++node)
      live.words()[node / 64] |= uint64_t{tree.is_live(node)} << (node % 64);
    return ObjectSet(live);
  });
}

void LoadedHeap::prepare(const Work& work) const {
  // Two levels of an icicle's clicks.
  constexpr uint32_t kPreparedDepth = 32;
  // These take one thread each.
  auto others = work.meanwhile([&] {
    index(Index::Referrers, {});
    if (!graph.types.empty()) instances_of(0);
    counts();
  });
  owners(work);
  others.get();
  groups(kPreparedDepth, work);
  live_types(work);
  live_objects(work);
  details();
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

const ValueType* LoadedHeap::value_type(Address method_table) const {
  const std::lock_guard lock(input_mutex_);
  return input_->value_type(method_table);
}

std::optional<CodePlace> LoadedHeap::method_at(Address entry) const {
  const std::lock_guard lock(input_mutex_);
  return input_->method_at(entry);
}

Result<HeapGraph> LoadedHeap::read_graph_again() const {
  const std::lock_guard lock(input_mutex_);
  return input_->graph();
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
  if (const Ownership* built = owners_.if_built())
    bytes += built->tree.paths.size() * kPerOwnerPath + built->paths.size() * sizeof(OwnerPathId);
  if (instances_.if_built() != nullptr) bytes += kInstanceSetBytesPerObject * graph.node_count();
  for (const BuiltOnce<GroupIndex>& index : indexes_) {
    if (const GroupIndex* built = index.if_built()) bytes += built->memory_bytes();
  }
  return bytes;
}

std::shared_ptr<LoadedHeap> kept_heap(const std::string& path, const AnalysisOptions& options) {
  return options.cache != nullptr ? options.cache->kept(path) : nullptr;
}

Result<std::shared_ptr<LoadedHeap>> load_heap(const std::string& path, const AnalysisOptions& options,
                                              std::unique_ptr<HeapInput>* without_graph) {
  // A process has moved on, so what was captured of it is read again.
  if (const auto captured = is_process_input(path) && !options.without.empty() ? kept_heap(path, options) : nullptr) {
    HR_TRY(graph, captured->read_graph_again());
    HR_TRY(cleared, clear_paths(options.without, graph, options.input.work));
    Snapshot parts{.facts = captured->facts, .warnings = captured->warnings};
    parts.graph = std::move(graph);
    return std::make_shared<LoadedHeap>(path, std::move(parts), std::move(cleared));
  }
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
