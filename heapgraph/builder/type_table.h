// From the runtime's types to the graph's: names, a label for each reference, and where collections keep their counts.
#pragma once

#include <vector>

#include "dumpreader/clr/heap_census.h"
#include "heapgraph/framework/count_rules.h"
#include "heapgraph/heap_graph.h"
#include "heapgraph/native/pointer_fields.h"

namespace heaproot {

/// How to turn an object of one TypeShape into a node.
struct NodeRecipe {
  TypeId type = 0;
  /// For each of the shape's reference offsets.
  std::vector<Label> labels;
  Label loader_allocator_label = 0;
  CountRule count_rule;
  PointerFields pointer_fields;
};

/// Fills `graph.types`, sorted so that ids do not depend on which thread met a type first, and with one entry for types
/// that differ only in where they were loaded. Returns a recipe for each shape, by its index. Needs `graph.assemblies`,
/// and leaves origins to `mark_origins`.
std::vector<NodeRecipe> describe_types(ManagedHeap& heap, const HeapCensus& census, HeapGraph& graph);

/// The label of `link` in `type`, which gains it if need be. Past the most that a Label can count, the first is used.
Label add_link(TypeInfo& type, const Link& link);

}  // namespace heaproot
