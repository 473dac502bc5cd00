// An object's address as programs and as people get it.
#pragma once

#include "heapgraph/heap_graph.h"
#include "reports/report.h"

namespace heaproot {

/// Null for a folded node, which has no address.
Json address_json(const HeapGraph& graph, NodeId node);
/// For a folded node, how many objects it stands for.
std::string address_text(const HeapGraph& graph, NodeId node);

}  // namespace heaproot
