// An object's address as programs and as people get it.
#pragma once

#include "analysis/heaps/address_text.h"
#include "heapgraph/heap_graph.h"
#include "reports/report.h"

namespace heaproot {

/// Null for a folded node, which has no address.
Json address_json(const HeapGraph& graph, NodeId node);

}  // namespace heaproot
