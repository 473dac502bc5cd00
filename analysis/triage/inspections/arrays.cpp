#include <fmt/core.h>

#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/diff/shape_recognition.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// Doubling an array of this size needs about 100 MB at once, and a block of that size on the large-object heap.
constexpr Bytes kOversizedArray = 32'000'000;
/// Outside a collection, a smaller array is not looked at: there are very many, and each can waste little.
constexpr Bytes kSmallestSparseArray = 1000;
/// An array is sparse if it has room for over this many times its elements. Doubling alone gives twice at worst.
constexpr Bytes kSparseCapacityFactor = 4;

/// The bytes of all but `used` elements if the array is sparse, and otherwise 0.
Bytes unused_bytes(const HeapGraph& graph, NodeId array, uint64_t used) {
  const TypeInfo& type = graph.type_of(array);
  const Bytes room = graph.sizes[array] - std::min<Bytes>(graph.sizes[array], type.base_size);
  return used * type.element_size * kSparseCapacityFactor < room && !graph.is_folded(array)
             ? room - used * type.element_size
             : 0;
}

/// By the owner path of the collection or the array.
std::map<OwnerPathId, ObjectTally> unused_capacity(const InspectionContext& context,
                                                   const std::vector<NodeId>& arrays) {
  const HeapGraph& graph = context.graph;
  std::map<OwnerPathId, ObjectTally> unused;
  Bitset counted(graph.node_count());
  for (const auto [collection, entries] : graph.entry_counts) {
    if (!context.is_live(collection)) continue;
    Bytes bytes = 0;
    for (const NodeId array : graph.references(collection)) {
      if (!graph.type_of(array).is_array || counted.test(array) || context.dominators.parent(array) != collection)
        continue;
      counted.set(array);
      bytes += unused_bytes(graph, array, entries);
    }
    if (bytes > 0) unused[context.owner_paths[collection]].add(collection, 1, bytes);
  }
  for (const NodeId array : arrays) {
    const TypeInfo& type = graph.type_of(array);
    const bool of_references = type.element_size == graph.pointer_size && !type.links.empty();
    const Bytes bytes =
        of_references && !counted.test(array) ? unused_bytes(graph, array, graph.references(array).size()) : 0;
    if (bytes > 0) unused[context.owner_paths[array]].add(array, 1, bytes);
  }
  return unused;
}

}  // namespace

Findings inspect_arrays(const InspectionContext& context) {
  const HeapGraph& graph = context.graph;
  std::vector<NodeId> arrays;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (graph.sizes[node] >= kSmallestSparseArray && graph.type_of(node).element_size > 0 && context.is_live(node))
      arrays.push_back(node);
  }
  Findings findings;
  for (const auto& [owner_path, tally] : largest_first(unused_capacity(context, arrays), &ObjectTally::bytes)) {
    if (!context.is_significant(tally.bytes)) break;
    if (is_pooled(context.owners, owner_path)) continue;
    findings.push_back(
        {.code = FindingCode::SparseCollections,
         .subject = context.holder_of(tally.example),
         .message =
             fmt::format("{} has {} with under a quarter of the capacity in use.", context.holder_of(tally.example),
                         format_count(tally.count, short_type_name(graph.type_of(tally.example).source_name),
                                      short_type_name(graph.type_of(tally.example).source_name))),
         .bytes = tally.bytes,
         .count = tally.count,
         .path = context.path_to(tally.example),
         .advice = "Clear and Remove keep the capacity. Call TrimExcess, replace it, or ask for less at the start."});
  }

  std::map<OwnerPathId, ObjectTally> oversized;
  for (const NodeId array : arrays) {
    if (graph.sizes[array] >= kOversizedArray * graph.count_of(array) &&
        !is_pooled(context.owners, context.owner_paths[array]))
      oversized[context.owner_paths[array]].add(array, graph.count_of(array), graph.sizes[array]);
  }
  for (const auto& [owner_path, tally] : largest_first(oversized, &ObjectTally::bytes)) {
    const std::string type = short_type_name(graph.type_of(tally.example).source_name);
    findings.push_back(
        {.code = FindingCode::OversizedArrays,
         .confidence = Confidence::Possible,
         .subject = context.holder_of(tally.example),
         .message = fmt::format("{} holds {} of {} or more.", context.holder_of(tally.example),
                                format_count(tally.count, type, type), format_bytes(kOversizedArray)),
         .bytes = tally.bytes,
         .count = tally.count,
         .path = context.path_to(tally.example),
         .advice = "Growing it needs three times the room for a moment. Stream the data, or keep it in pieces."});
  }
  return findings;
}

}  // namespace heaproot
