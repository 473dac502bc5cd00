// A heap that is ready for questions: its graph, and whatever has been worked out from it so far.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "analysis/analysis_options.h"
#include "analysis/heaps/built_once.h"
#include "analysis/heaps/recent_results.h"
#include "analysis/heaps/without.h"
#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/group_index.h"
#include "heapgraph/object_set.h"
#include "heapgraph/ownership/ownership_tree.h"
#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// Any number of threads may use it at once. Each part is built once, with the `Work` of the first to ask for it, and
/// lasts as long as the heap.
class LoadedHeap {
  HeapGraph graph_;

 public:
  enum class Index : uint8_t { Referrers, EdgesByTarget, ObjectsByType, ObjectsByDominator };

  LoadedHeap(std::string given_path, std::unique_ptr<HeapInput> given_input, HeapGraph given_graph,
             std::optional<ClearedPaths> given_cleared = {});
  /// Without an input.
  LoadedHeap(HeapGraph given_graph, Warnings given_warnings)
      : graph_(std::move(given_graph)), warnings(std::move(given_warnings)) {}
  /// The same for an index, whose reader then fills in the nodes that are needed. Nothing may be built from those.
  LoadedHeap(std::string given_path, Snapshot header, std::optional<ClearedPaths> given_cleared = {})
      : graph_(std::move(header.graph)),
        path(std::move(given_path)),
        facts(std::move(header.facts)),
        warnings(std::move(header.warnings)),
        cleared(std::move(given_cleared)) {}
  HeapGraph& graph_to_fill() { return graph_; }

  const std::string path;
  const HeapGraph& graph = graph_;
  const ProcessFacts facts;
  const Warnings warnings;
  /// What `AnalysisOptions::without` took out of the graph.
  const std::optional<ClearedPaths> cleared;

  const DominatorTree& dominators(const Work& work) const;
  /// With this as its only heap.
  const OwnershipTree& owners(const Work& work) const { return ownership(work).tree; }
  /// By node, the path of that tree that each object is assigned to.
  std::span<const OwnerPathId> owner_paths(const Work& work) const { return ownership(work).paths; }
  /// Down to `depth` at least.
  std::shared_ptr<const std::vector<DominatorGroup>> groups(uint32_t depth, const Work& work) const;
  const std::vector<TypeTotal>& live_types(const Work& work) const;
  const ObjectCounts& counts() const;
  const ObjectSet& live_objects(const Work& work) const;
  /// Garbage included. The first call sorts the objects of all types, in one pass.
  const ObjectSet& instances_of(TypeId type) const;
  /// All but `Referrers` list their members in ascending order.
  const GroupIndex& index(Index which, const Work& work) const;

  /// As those of HeapInput. Both are null without an input.
  const AddressSpace* memory() const { return input_ ? input_->memory() : nullptr; }
  const Target* target() const { return input_ ? input_->target() : nullptr; }
  /// As those of HeapInput. They need an input.
  const ProcessDetails* details() const;
  const Result<HeapTotals>& totals() const;
  DefinedTypes defined_types() const;
  const ThreadStates& thread_states() const;
  std::vector<CodePlace> exception_trace(Address trace) const;
  const ValueType* value_type(Address method_table) const;
  std::optional<CodePlace> method_at(Address entry) const;
  /// A second graph of the same input.
  Result<HeapGraph> read_graph_again() const;

  /// Builds all that any question needs, so that none has to wait.
  void prepare(const Work& work) const;

  const RecentResults recent;

  /// About what it takes, with the parts that are built.
  Bytes memory_bytes() const;

  /// The object that covers `address`, or an error that says why there is none.
  Result<NodeId> object_at(Address address) const;

 private:
  friend std::shared_ptr<const HeapGraph> graph_alone(const std::shared_ptr<LoadedHeap>& heap);

  struct Ownership {
    BulkArray<OwnerPathId> paths;
    OwnershipTree tree;
  };

  const Ownership& ownership(const Work& work) const;
  GroupIndex build_index(Index which, const Work& work) const;

  std::unique_ptr<HeapInput> input_;
  /// An input fills caches of its own as it answers, so it is asked one thing at a time.
  mutable std::mutex input_mutex_;
  BuiltOnce<Result<HeapTotals>> totals_;
  BuiltOnce<DominatorTree> dominators_;
  BuiltOnce<Ownership> owners_;
  BuiltOnce<std::vector<TypeTotal>> live_types_;
  BuiltOnce<ObjectCounts> counts_;
  BuiltOnce<ObjectSet> live_objects_;
  /// Guards the two below.
  mutable std::mutex groups_mutex_;
  mutable std::shared_ptr<const std::vector<DominatorGroup>> groups_;
  mutable uint32_t groups_depth_ = 0;
  BuiltOnce<std::vector<ObjectSet>> instances_;
  std::array<BuiltOnce<GroupIndex>, static_cast<size_t>(Index::ObjectsByDominator) + 1> indexes_;
};

/// Through `options.cache`, if there is one. If the input opens but has no graph, `without_graph` gets it.
Result<std::shared_ptr<LoadedHeap>> load_heap(const std::string& path, const AnalysisOptions& options,
                                              std::unique_ptr<HeapInput>* without_graph = nullptr);

/// Null unless `options.cache` has been told to keep it.
std::shared_ptr<LoadedHeap> kept_heap(const std::string& path, const AnalysisOptions& options);

/// Frees the input, which may be a copy of a whole heap, unless a cache or another caller shares the heap.
std::shared_ptr<const HeapGraph> graph_alone(const std::shared_ptr<LoadedHeap>& heap);

}  // namespace heaproot
