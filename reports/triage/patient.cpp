#include "reports/triage/patient.h"

#include <algorithm>
#include <ranges>

#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/lost_roots.h"
#include "heapgraph/names.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "reports/queries/object_values.h"

namespace heaproot {

Patient::Patient(LoadedHeap& heap, bool values_wanted, const Work& work)
    : graph(heap.graph),
      memory(heap.input->memory()),
      details(heap.input->details()),
      show_values(values_wanted),
      dominators(heap.dominators(work)) {
  OwnershipBuilder builder(2, work);
  places = builder.add(1, graph);
  owners = builder.finish();
}

bool Patient::is_under_lost_root(OwnerPathId place) const {
  return place != kTopPath && owners.root_of(place).role == StepRole::LostRoots;
}

bool Patient::matters(Bytes bytes) const { return bytes >= std::max<Bytes>(5'000'000, dominators.live_bytes() / 20); }

std::vector<NodeId> Patient::instances(const std::function<bool(const TypeInfo&)>& chosen) const {
  std::vector<uint8_t> wanted;
  std::ranges::transform(graph.types, std::back_inserter(wanted), chosen);
  std::vector<NodeId> nodes;
  if (std::ranges::count(wanted, 1) == 0) return nodes;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (wanted[graph.node_types[node]] != 0) nodes.push_back(node);
  }
  return nodes;
}

std::vector<NodeId> Patient::live_instances(const std::function<bool(const TypeInfo&)>& chosen) const {
  std::vector<NodeId> nodes = instances(chosen);
  std::erase_if(nodes, [&](NodeId node) { return !is_live(node); });
  return nodes;
}

NodeId Patient::follow(NodeId node, std::string_view field) const {
  if (node == kNoNode) return kNoNode;
  for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
    if (graph.link_of(node, edge).path == field) return graph.targets[edge];
  }
  return kNoNode;
}

std::optional<int32_t> Patient::number(NodeId node, const ValueField& field) const {
  std::array<uint8_t, 4> bytes{};
  const size_t size = field.type == "Boolean" ? 1 : bytes.size();
  if (memory == nullptr || memory->read(graph.address_of(node) + field.offset, ByteBuffer(bytes).first(size)) != size)
    return std::nullopt;
  return load<int32_t>(bytes.data());
}

std::optional<int32_t> Patient::number(NodeId node, std::string_view field) const {
  const std::vector<ValueField>& fields = graph.type_of(node).value_fields;
  const auto found = std::ranges::find(fields, field, &ValueField::path);
  return found == fields.end() ? std::nullopt : number(node, *found);
}

std::optional<std::string> Patient::text(NodeId node) const {
  constexpr size_t kMostCharacters = 200;
  if (!show_values || memory == nullptr || node == kNoNode) return std::nullopt;
  bool cut = false;
  const Json value = ObjectValues(graph, *memory).contents(node, kMostCharacters, 0, cut);
  if (!value.is_string()) return std::nullopt;
  return '"' + printable(value.get<std::string>()) + (cut ? "\"..." : "\"");
}

RetentionPath Patient::path_to(NodeId node) const {
  if (!is_live(node)) return {};
  RetentionPath path = owners.steps_to(places[node]);
  path.push_back(type_step(graph.type_of(node).source_name));
  return path;
}

std::string Patient::holder_of(NodeId node) const {
  const std::vector<OwnerPathId> lineage = owners.lineage(places[node]);
  for (const bool own_only : {true, false}) {
    for (const OwnerPathId place : std::views::reverse(lineage)) {
      const OwnerStep& step = owners.step_of(place);
      if (!step.field.empty() && (step.in_application || !own_only)) return step.field.full();
    }
  }
  if (is_under_lost_root(places[node])) return "(unknown field)";
  return lineage.empty() ? "nothing" : label_of(owners.step_of(lineage.front()));
}

Bytes Patient::retained_by(const std::vector<NodeId>& nodes) const {
  // Each node is climbed through once: 1 marks what lies in or under a chosen node, and 2 what does not.
  std::vector<uint8_t> covered(size_t{dominators.top()} + 1);
  covered[dominators.top()] = 2;
  for (const NodeId node : nodes) covered[node] = 1;
  Bytes total = 0;
  std::vector<NodeId> climbed;
  for (const NodeId node : nodes) {
    NodeId above = dominators.parent(node);
    if (above == kNoNode) continue;
    for (climbed.clear(); covered[above] == 0; above = dominators.parent(above)) climbed.push_back(above);
    for (const NodeId passed : climbed) covered[passed] = covered[above];
    if (covered[above] == 2) total += dominators.retained_size(node);
  }
  return total;
}

bool is_a(const TypeInfo& type, std::string_view name) {
  const auto named = [&](const std::string& other) {
    return other.starts_with(name) && without_arguments(other) == name;
  };
  return named(type.name) || std::ranges::any_of(type.base_types, named);
}

}  // namespace heaproot
