#include "heapgraph/gcdump/inferred_links.h"

#include <limits>
#include <unordered_map>

#include "heapgraph/framework/catalogue.h"
#include "heapgraph/framework/containers.h"
#include "heapgraph/gcdump/type_spelling.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/graph_origins.h"

namespace heaproot::gcdump {
namespace {

constexpr std::string_view kKey = "key";
constexpr std::string_view kValue = "value";

struct End {
  const TypeInfo& type;
  ContainerKind kind;
};

bool is_part_of(ContainerKind part, Family family) { return part.is_part && part.family == family; }

std::string_view key_or_value(const TypeInfo& entry, const TypeInfo& target) {
  const std::vector<std::string_view> arguments = generic_arguments(entry.name);
  return arguments.size() == 2 && target.name == arguments[0] && target.name != arguments[1] ? kKey : kValue;
}

/// The field of a container that holds the user's data, as the catalogue knows it. Empty for all else.
std::string_view payload_field(const End& holder, const End& target) {
  const Family family = holder.kind.family;
  const bool to_delegate = target.kind.family == Family::Delegate;
  const bool to_context = target.type.name == well_known::kExecutionContext;
  if (family == Family::Delegate) return target.type.is_array ? "" : well_known::kDelegateTarget;
  if (family == Family::Task) {
    const bool continues =
        to_delegate || is_async_method(target.type.source_name) || target.type.name == well_known::kObjectList;
    return continues && !is_async_method(holder.type.source_name) ? well_known::kTaskContinuation : "";
  }
  if (!holder.kind.is_part || is_part_of(target.kind, family)) return "";
  if (!holder.type.is_array && !holder.kind.is_entry && !without_arguments(holder.type.name).ends_with("Node"))
    return "";
  switch (family) {
    case Family::Dictionary: return key_or_value(holder.type, target.type);
    case Family::Timers:
      return to_delegate  ? well_known::kTimerCallback
             : to_context ? well_known::kTimerContext
                          : well_known::kTimerState;
    case Family::Cancellation:
      return to_delegate  ? well_known::kRegistrationCallback
             : to_context ? well_known::kRegistrationContext
                          : well_known::kRegistrationState;
    case Family::Semaphore: return well_known::kTaskContinuation;
    // A node also points back at its list.
    case Family::LinkedList: return target.kind.family == family ? "" : "item";
    default: return "item";
  }
}

Link link_between(const End& holder, const End& target) {
  const std::string payload(payload_field(holder, target));
  if (holder.type.is_array) return {LinkKind::Element, payload};
  if (!payload.empty()) return {LinkKind::Field, payload, holder.type.source_name, payload};
  // A dot would read as the way into a struct.
  std::string field = "{" + short_type_name(target.type.source_name) + "}";
  std::ranges::replace(field, '.', ':');
  Link link{LinkKind::Field, field, holder.type.source_name, field};
  if (holder.kind.family == Family::None) {
    set_origin(link, origin_of(holder.type));
    link.assembly = holder.type.assembly;
  }
  return link;
}

void label_edges(HeapGraph& graph, const std::vector<ContainerKind>& kinds) {
  std::unordered_map<uint64_t, Label> by_ends;
  std::map<std::pair<TypeId, std::string>, Label> by_path;
  const auto new_label = [&](TypeId holder, TypeId target) {
    std::vector<Link>& links = graph.types[holder].links;
    // The last label is for all that come after it.
    constexpr size_t kLast = std::numeric_limits<Label>::max() - 1;
    Link link = links.size() >= kLast
                    ? Link{}
                    : link_between({graph.types[holder], kinds[holder]}, {graph.types[target], kinds[target]});
    const auto [known, fresh] = by_path.try_emplace({holder, link.path}, static_cast<Label>(links.size()));
    if (fresh) links.push_back(std::move(link));
    return known->second;
  };
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const TypeId holder = graph.node_types[node];
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
      const TypeId target = graph.node_types[graph.targets[edge]];
      const auto [known, fresh] = by_ends.try_emplace(uint64_t{holder} << 32 | target);
      if (fresh) known->second = new_label(holder, target);
      graph.labels.set(edge, known->second);
    }
  }
}

/// Nodes that are entries count for themselves, so they are left out.
uint64_t entries_in(const HeapGraph& graph, const std::vector<ContainerKind>& kinds, NodeId array, Family family) {
  uint64_t keys = 0;
  uint64_t others = 0;
  for (EdgeId edge = graph.first_edge[array]; edge < graph.first_edge[array + 1]; ++edge) {
    if (is_part_of(kinds[graph.node_types[graph.targets[edge]]], family)) continue;
    (graph.link_of(array, edge).path == kKey ? keys : others) += graph.weight_of(edge);
  }
  if (family != Family::Dictionary) return others;
  const std::vector<std::string_view> arguments = generic_arguments(graph.type_of(array).name);
  const bool alike = arguments.size() != 2 || arguments[0] == arguments[1];
  return alike || (keys > 0 && others > 0) ? (keys + others + 1) / 2 : keys + others;
}

void count_entries(HeapGraph& graph, const std::vector<ContainerKind>& kinds) {
  Bitset counted(graph.node_count());
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const ContainerKind kind = kinds[graph.node_types[node]];
    const bool has_plain_array = kind.family == Family::List || kind.family == Family::Queue;
    if (!has_plain_array && kind.family != Family::Dictionary && kind.family != Family::Set) continue;
    if (graph.type_of(node).is_array || kind.is_entry) continue;
    uint64_t entries = 0;
    for (const NodeId array : graph.references(node)) {
      const bool stores = has_plain_array || is_part_of(kinds[graph.node_types[array]], kind.family);
      if (stores && graph.type_of(array).is_array && counted.insert(array))
        entries += entries_in(graph, kinds, array, kind.family);
    }
    if (entries > 0)
      graph.entry_counts.push_back({node, static_cast<uint32_t>(std::min<uint64_t>(entries, UINT32_MAX))});
  }
}

}  // namespace

void infer_links(HeapGraph& graph) {
  std::vector<ContainerKind> kinds;
  for (const TypeInfo& type : graph.types) kinds.push_back(container_kind_of(type));
  label_edges(graph, kinds);
  count_entries(graph, kinds);
}

}  // namespace heaproot::gcdump
