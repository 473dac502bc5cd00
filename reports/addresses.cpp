#include "reports/addresses.h"

namespace heaproot {

Json address_json(const HeapGraph& graph, NodeId node) {
  return graph.is_folded(node) ? Json() : Json(address_text(graph, node));
}

}  // namespace heaproot
