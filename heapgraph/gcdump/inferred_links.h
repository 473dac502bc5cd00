// A .gcdump does not say which field a reference is in. The types at its two ends stand in: a link is named after its
// target, "Shop.Cart.{List<Item>}", or in one of the framework's containers, after the field that it must be.
#pragma once

#include "heapgraph/heap_graph.h"

namespace heaproot::gcdump {

/// Fills in the links of the types, the labels of the edges, and the entry counts of collections that hold references.
/// O(edges).
void infer_links(HeapGraph& graph);

}  // namespace heaproot::gcdump
