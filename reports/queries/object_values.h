// The only code that reads values out of a dump for display. It runs only when the user asks for them.
#pragma once

#include "dumpreader/sources/address_space.h"
#include "heapgraph/heap_graph.h"
#include "reports/report.h"

namespace heaproot {

/// Each gives null for what it cannot read or decode.
class ObjectValues {
 public:
  ObjectValues(const HeapGraph& graph, const AddressSpace& memory) : graph_(graph), memory_(memory) {}

  Json field(NodeId node, const ValueField& field) const;

  /// The start of a string, or the first elements of an array of numbers. `cut` is set if there is more.
  Json contents(NodeId node, size_t most_characters, size_t most_elements, bool& cut) const;

 private:
  Json number(Address address, std::string_view type) const;

  const HeapGraph& graph_;
  const AddressSpace& memory_;
};

}  // namespace heaproot
