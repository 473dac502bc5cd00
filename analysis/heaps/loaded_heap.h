// What the queries on one graph have in common.
#pragma once

#include <map>

#include "analysis/analysis_options.h"
#include "heapgraph/dominator_tree.h"
#include "heapgraph/group_index.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

/// A graph, and what has been worked out from it. Each part is made at its first use. For one thread.
class LoadedHeap {
 public:
  enum class Index : uint8_t { Referrers, EdgesByTarget, ObjectsByType, ObjectsByDominator };

  LoadedHeap(std::string given_path, std::unique_ptr<HeapInput> given_input, HeapGraph given_graph);
  /// Without an input.
  LoadedHeap(HeapGraph given_graph, Warnings given_warnings)
      : graph(std::move(given_graph)), warnings(std::move(given_warnings)) {}

  const std::string path;
  std::unique_ptr<HeapInput> input;
  const HeapGraph graph;
  const Warnings warnings;

  const DominatorTree& dominators(const Work& work);
  /// With this as its only heap.
  const OwnershipTree& owners(const Work& work);
  /// All but `Referrers` list their members in ascending order.
  const GroupIndex& index(Index which, const Work& work);

  /// About what it takes now.
  Bytes memory_bytes() const;

  /// The object that covers `address`, or an error that says why there is none.
  Result<NodeId> object_at(Address address) const;

 private:
  GroupIndex build_index(Index which, const Work& work);

  std::optional<DominatorTree> dominators_;
  std::optional<OwnershipTree> owners_;
  std::map<Index, GroupIndex> indexes_;
};

/// Through `options.cache`, if there is one. If the input opens but has no graph, `without_graph` gets it.
Result<std::shared_ptr<LoadedHeap>> load_heap(const std::string& path, const AnalysisOptions& options,
                                              std::unique_ptr<HeapInput>* without_graph = nullptr);

/// Frees the input, which may be a copy of a whole heap, unless a cache shares it.
std::shared_ptr<const HeapGraph> graph_alone(const std::shared_ptr<LoadedHeap>& heap);

}  // namespace heaproot
