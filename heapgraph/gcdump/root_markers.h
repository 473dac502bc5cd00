// A .gcdump has no roots as such, but a tree of nodes without size: "[.NET Roots]", "[static vars]", and so on.
#pragma once

#include "heapgraph/gcdump/heap_dump.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot::gcdump {

/// Sorted by tier. `graph` has all else, and `node_ids` gives its node for each of the file's, or kNoNode.
std::vector<Root> read_roots(const HeapDump& dump, const HeapGraph& graph, std::span<const NodeId> node_ids,
                             const AssemblyGuesser& guesser);

/// The marker under "[.NET Roots]" that gathers the roots of a kind.
std::string_view group_marker(RootKind kind);

/// A name that `read_roots` turns back into `root`.
std::string root_marker(const Root& root);

}  // namespace heaproot::gcdump
