#include <fmt/core.h>

#include "base/text.h"
#include "heapgraph/names.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

constexpr Bytes kOversizedArray = 32'000'000;
/// A smaller array of references, outside a collection, is not looked at.
constexpr Bytes kSmallestSparseArray = 1000;

/// The bytes of all but `used` elements, if under a quarter are used. Doubling leaves half unused at worst.
Bytes unused_bytes(const HeapGraph& graph, NodeId array, uint64_t used) {
  const TypeInfo& type = graph.type_of(array);
  const Bytes room = graph.sizes[array] - std::min<Bytes>(graph.sizes[array], type.base_size);
  return used * type.element_size * 4 < room && !graph.is_folded(array) ? room - used * type.element_size : 0;
}

/// By the place of the collection or the array.
std::map<OwnerPathId, Crowd> unused_capacity(const Patient& patient, const std::vector<NodeId>& arrays) {
  const HeapGraph& graph = patient.graph;
  std::map<OwnerPathId, Crowd> unused;
  Bitset counted(graph.node_count());
  for (const auto [collection, entries] : graph.entry_counts) {
    if (!patient.is_live(collection)) continue;
    Bytes bytes = 0;
    for (const NodeId array : graph.references(collection)) {
      if (!graph.type_of(array).is_array || counted.test(array) || patient.dominators.parent(array) != collection)
        continue;
      counted.set(array);
      bytes += unused_bytes(graph, array, entries);
    }
    if (bytes > 0) unused[patient.places[collection]].add(collection, 1, bytes);
  }
  for (const NodeId array : arrays) {
    const TypeInfo& type = graph.type_of(array);
    const bool of_references = type.element_size == graph.pointer_size && !type.links.empty();
    const Bytes bytes =
        of_references && !counted.test(array) ? unused_bytes(graph, array, graph.references(array).size()) : 0;
    if (bytes > 0) unused[patient.places[array]].add(array, 1, bytes);
  }
  return unused;
}

}  // namespace

Findings inspect_arrays(const Patient& patient) {
  const HeapGraph& graph = patient.graph;
  std::vector<NodeId> arrays;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (graph.sizes[node] >= kSmallestSparseArray && graph.type_of(node).element_size > 0 && patient.is_live(node))
      arrays.push_back(node);
  }
  Findings findings;
  for (const auto& [place, crowd] : largest_first(unused_capacity(patient, arrays), &Crowd::bytes)) {
    if (!patient.matters(crowd.bytes)) break;
    if (is_pooled(patient.owners, place)) continue;
    findings.push_back(
        {.code = "sparse_collections",
         .subject = patient.holder_of(crowd.example),
         .message =
             fmt::format("{} has {} with under a quarter of the capacity in use.", patient.holder_of(crowd.example),
                         format_count(crowd.count, short_type_name(graph.type_of(crowd.example).source_name),
                                      short_type_name(graph.type_of(crowd.example).source_name))),
         .bytes = crowd.bytes,
         .count = crowd.count,
         .path = patient.path_to(crowd.example),
         .advice = "Clear and Remove keep the capacity. Call TrimExcess, replace it, or ask for less at the start."});
  }

  std::map<OwnerPathId, Crowd> oversized;
  for (const NodeId array : arrays) {
    if (graph.sizes[array] >= kOversizedArray * graph.count_of(array) &&
        !is_pooled(patient.owners, patient.places[array]))
      oversized[patient.places[array]].add(array, graph.count_of(array), graph.sizes[array]);
  }
  for (const auto& [place, crowd] : largest_first(oversized, &Crowd::bytes)) {
    const std::string type = short_type_name(graph.type_of(crowd.example).source_name);
    findings.push_back(
        {.code = "oversized_arrays",
         .confidence = Confidence::Possible,
         .subject = patient.holder_of(crowd.example),
         .message = fmt::format("{} holds {} of {} or more.", patient.holder_of(crowd.example),
                                format_count(crowd.count, type, type), format_bytes(kOversizedArray)),
         .bytes = crowd.bytes,
         .count = crowd.count,
         .path = patient.path_to(crowd.example),
         .advice = "Growing it needs three times the room for a moment. Stream the data, or keep it in pieces."});
  }
  return findings;
}

}  // namespace heaproot
