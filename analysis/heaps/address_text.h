// An object's address as people get it.
#pragma once

#include <fmt/core.h>

#include <string>

#include "base/text.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// A folded node of a sample has no address, so for one this says how many objects it stands for.
inline std::string address_text(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? fmt::format("({} folded)", format_count(graph.count_of(node)))
                               : format_address(graph.address_of(node));
}

}  // namespace heaproot
