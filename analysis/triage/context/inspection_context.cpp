#include "analysis/triage/context/inspection_context.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "analysis/heaps/object_values.h"
#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"
#include "heapgraph/framework/renamed_fields.h"
#include "heapgraph/names.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// Waste is worth a change of code only if it is large both in itself and beside the live heap.
constexpr Bytes kLeastSignificantBytes = 5'000'000;
constexpr Bytes kSignificantPartOfLive = 20;
/// Enough to recognise a message, and short enough for a line of evidence.
constexpr size_t kMostCharacters = 200;

/// Finding owners takes one thread, so the others build what else the inspections need.
BulkArray<OwnerPathId> assign_owners_meanwhile(const LoadedHeap& heap, const Work& work, OwnershipTree& owners) {
  auto rest = work.meanwhile([&] { heap.dominators({std::max(work.threads - 1, 1U)}); });
  auto sets = work.meanwhile([&] {
    if (!heap.graph.types.empty()) heap.instances_of(0);
  });
  OwnershipBuilder builder(2, work);
  BulkArray<OwnerPathId> paths = builder.add(1, heap.graph);
  owners = builder.finish();
  rest.get();
  sets.get();
  return paths;
}

}  // namespace

InspectionContext::InspectionContext(const LoadedHeap& loaded, bool values_wanted, const Work& work)
    : heap(loaded),
      graph(heap.graph),
      memory(heap.memory()),
      details(heap.details()),
      threads(loaded.thread_states()),
      show_values(values_wanted),
      owner_paths(assign_owners_meanwhile(heap, work, owners)),
      dominators(heap.dominators(work)) {}

bool InspectionContext::is_under_lost_root(OwnerPathId owner_path) const {
  return owner_path != kTopPath && owners.root_of(owner_path).role == StepRole::LostRoots;
}

bool InspectionContext::is_significant(Bytes bytes) const {
  return bytes >= std::max(kLeastSignificantBytes, dominators.live_bytes() / kSignificantPartOfLive);
}

ObjectSet InspectionContext::instances(const std::function<bool(const TypeInfo&)>& chosen) const {
  // A union for each type would copy the growing result each time, and a program has thousands of delegate types.
  Bitset marks(graph.node_count());
  for (TypeId type = 0; type < graph.types.size(); ++type) {
    if (!chosen(graph.types[type])) continue;
    for (const NodeId node : heap.instances_of(type)) marks.set(node);
  }
  return ObjectSet(marks);
}

ObjectSet InspectionContext::live_instances(const std::function<bool(const TypeInfo&)>& chosen) const {
  return filtered(instances(chosen), [&](NodeId node) { return is_live(node); });
}

NodeId InspectionContext::follow(NodeId node, std::string_view field) const {
  if (node == kNoNode) return kNoNode;
  for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
    if (is_field(graph.link_of(node, edge).path, field)) return graph.targets[edge];
  }
  return kNoNode;
}

std::optional<int32_t> InspectionContext::number(NodeId node, const ValueField& field) const {
  std::array<uint8_t, 4> bytes{};
  const size_t size = field.type == well_known::kBooleanField ? 1 : bytes.size();
  if (memory == nullptr || memory->read(graph.address_of(node) + field.offset, ByteBuffer(bytes).first(size)) != size)
    return std::nullopt;
  return load<int32_t>(bytes.data());
}

std::optional<int32_t> InspectionContext::number(NodeId node, std::string_view field) const {
  const std::vector<ValueField>& fields = graph.type_of(node).value_fields;
  const auto found = std::ranges::find(fields, field, &ValueField::path);
  return found == fields.end() ? std::nullopt : number(node, *found);
}

std::optional<std::string> InspectionContext::text(NodeId node) const {
  if (!show_values || memory == nullptr || node == kNoNode) return std::nullopt;
  const std::optional<ObjectContents> contents = ObjectValues(graph, *memory).contents(node, kMostCharacters, 0);
  if (!contents || contents->text() == nullptr) return std::nullopt;
  return '"' + printable(*contents->text()) + (contents->cut ? "\"..." : "\"");
}

std::optional<std::string> InspectionContext::name_in(NodeId node) const {
  constexpr size_t kLongestName = 200;
  if (memory == nullptr || node == kNoNode) return std::nullopt;
  const std::optional<ObjectContents> contents = ObjectValues(graph, *memory).contents(node, kLongestName, 0);
  return contents && contents->text() != nullptr ? std::optional(printable(*contents->text())) : std::nullopt;
}

std::optional<Address> InspectionContext::address_of(NodeId node) const {
  if (graph.is_folded(node)) return std::nullopt;
  return graph.address_of(node);
}

RetentionPath InspectionContext::path_to(NodeId node) const {
  if (!is_live(node)) return {};
  RetentionPath path = owners.steps_to(owner_paths[node]);
  path.push_back(type_step(graph.type_of(node).source_name));
  return path;
}

std::string InspectionContext::holder_of(NodeId node) const {
  const std::vector<OwnerPathId> lineage = owners.lineage(owner_paths[node]);
  for (const bool own_only : {true, false}) {
    for (const OwnerPathId owner_path : std::views::reverse(lineage)) {
      const OwnerStep& step = owners.step_of(owner_path);
      if (!step.field.empty() && (step.in_application || !own_only)) return step.field.full();
    }
  }
  if (is_under_lost_root(owner_paths[node])) return "(unknown field)";
  return lineage.empty() ? "nothing" : label_of(owners.step_of(lineage.front()));
}

Bytes InspectionContext::retained_by(const std::vector<NodeId>& nodes) const {
  // The search up the dominator tree marks what it passes, so that no node is passed twice.
  enum class Mark : uint8_t { Unknown, UnderChosen, Outside };
  std::vector<Mark> marks(size_t{dominators.top()} + 1);
  marks[dominators.top()] = Mark::Outside;
  for (const NodeId node : nodes) marks[node] = Mark::UnderChosen;
  Bytes total = 0;
  std::vector<NodeId> climbed;
  for (const NodeId node : nodes) {
    NodeId above = dominators.parent(node);
    if (above == kNoNode) continue;
    for (climbed.clear(); marks[above] == Mark::Unknown; above = dominators.parent(above)) climbed.push_back(above);
    for (const NodeId passed : climbed) marks[passed] = marks[above];
    if (marks[above] == Mark::Outside) total += dominators.retained_size(node);
  }
  return total;
}

ObjectSet filtered(const ObjectSet& nodes, const std::function<bool(NodeId)>& keep) {
  std::vector<NodeId> kept = nodes.to_vector();
  std::erase_if(kept, [&](NodeId node) { return !keep(node); });
  ObjectSet set;
  set.add_sorted(kept);
  return set;
}

bool is_a(const TypeInfo& type, std::string_view name) {
  const auto named = [&](const std::string& other) {
    return other.starts_with(name) && without_arguments(other) == name;
  };
  return named(type.name) || std::ranges::any_of(type.base_types, named);
}

}  // namespace heaproot
