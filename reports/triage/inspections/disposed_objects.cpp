#include <fmt/core.h>

#include "base/text.h"
#include "heapgraph/names.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

/// The framework keeps some in pools, and behind each finished request.
constexpr uint64_t kManyOwnDisposed = 100;
constexpr uint64_t kManyFrameworkDisposed = 2000;

/// The field in which, by convention, a type notes that it was disposed.
const ValueField* disposed_flag(const TypeInfo& type) {
  constexpr std::array<std::string_view, 4> kNames = {"disposed", "isdisposed", "disposedvalue", "wasdisposed"};
  for (const ValueField& field : type.value_fields) {
    std::string name = ascii_lowercase(source_field_name(field.path));
    name.erase(0, name.starts_with("m_") ? 2 : name.find_first_not_of('_'));
    if ((field.type == "Boolean" || field.type == "Int32") && std::ranges::count(kNames, name) > 0) return &field;
  }
  return nullptr;
}

}  // namespace

Findings inspect_disposed_objects(const Patient& patient) {
  const HeapGraph& graph = patient.graph;
  std::vector<const ValueField*> flags;
  std::ranges::transform(graph.types, std::back_inserter(flags), disposed_flag);
  std::map<TypeId, std::vector<NodeId>> by_type;
  for (const NodeId node :
       patient.live_instances([&](const TypeInfo& type) { return flags[&type - graph.types.data()] != nullptr; })) {
    if (patient.number(node, *flags[graph.node_types[node]]).value_or(0) != 0)
      by_type[graph.node_types[node]].push_back(node);
  }
  Findings findings;
  for (const auto& [id, nodes] : by_type) {
    const TypeInfo& type = graph.types[id];
    if (nodes.size() < (type.in_application ? kManyOwnDisposed : kManyFrameworkDisposed)) continue;
    std::map<OwnerPathId, Crowd> by_place;
    for (const NodeId node : nodes) by_place[patient.places[node]].add(node, 1, 0);
    const NodeId example = largest_first(by_place, &Crowd::count).front().second.example;
    findings.push_back(
        {.code = "disposed_objects",
         .confidence = Confidence::Likely,
         .subject = type.source_name,
         .message = fmt::format("{} {} were disposed and are still held, most of them by {}.",
                                format_count(nodes.size()), type.source_name, patient.holder_of(example)),
         .bytes = patient.retained_by(nodes),
         .count = nodes.size(),
         .path = patient.path_to(example),
         .evidence = {fmt::format("their field {} is set", source_field_name(flags[id]->path))},
         .advice = "Dispose frees no managed memory. Remove each from what holds it when it is disposed."});
  }
  return findings;
}

}  // namespace heaproot
