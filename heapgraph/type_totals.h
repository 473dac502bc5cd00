// Objects and bytes by type name.
#pragma once

#include <string>
#include <vector>

#include "heapgraph/heap_graph.h"

namespace heaproot {

struct TypeTotal {
  std::string name;
  uint64_t count = 0;
  Bytes bytes = 0;
  /// What the type's instances dominate. One that is nested in another of the same name is not counted again.
  Bytes retained = 0;
  Bytes retained_native = 0;
};

/// Adds up the rows that share a name, drops empty ones, and sorts by bytes, then name.
std::vector<TypeTotal> merge_by_name(std::vector<TypeTotal> totals);

/// Garbage included.
struct ObjectCounts {
  /// By TypeId.
  std::vector<uint64_t> by_type;
  Bytes bytes = 0;
};

/// O(nodes).
ObjectCounts count_objects(const HeapGraph& graph);

}  // namespace heaproot
