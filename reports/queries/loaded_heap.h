// What the queries on one graph have in common.
#pragma once

#include "reports/queries/queries.h"

namespace heaproot {

struct LoadedHeap {
  std::string path;
  std::unique_ptr<HeapInput> input;
  HeapGraph graph;

  /// The object that covers `address`, or an error that says why there is none.
  Result<NodeId> object_at(Address address) const;
};

Result<LoadedHeap> load_heap(const std::string& path, const InputOptions& options);

/// Null for a folded node, which has no address.
Json address_json(const HeapGraph& graph, NodeId node);
/// For a folded node, how many objects it stands for.
std::string address_text(const HeapGraph& graph, NodeId node);

/// Says that `pattern` matched none of `names`, and suggests the nearest.
Warning no_type_matches(const std::string& pattern, const std::vector<std::string>& names);

/// A path for people: without namespaces, and without the middle of a long one.
std::vector<std::string> shortened(const std::vector<std::string>& path, bool ends_with_type = true);

}  // namespace heaproot
