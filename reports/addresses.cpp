#include "reports/addresses.h"

#include <fmt/core.h>

#include "base/text.h"

namespace heaproot {

Json address_json(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? Json() : Json(address_text(graph, node));
}

std::string address_text(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? fmt::format("({} folded)", format_count(graph.count_of(node)))
                               : format_address(graph.address_of(node));
}

}  // namespace heaproot
