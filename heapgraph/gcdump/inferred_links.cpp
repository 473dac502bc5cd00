#include "heapgraph/gcdump/inferred_links.h"

#include <limits>
#include <unordered_map>

#include "heapgraph/gcdump/type_spelling.h"
#include "heapgraph/names.h"
#include "heapgraph/ownership/idioms.h"

namespace heaproot::gcdump {
namespace {

constexpr std::string_view kKey = "key";
constexpr std::string_view kValue = "value";

struct End {
  const TypeInfo& type;
  Idiom idiom;
};

bool is_part_of(Idiom part, Family family) { return part.is_part && part.family == family; }

std::string_view key_or_value(const TypeInfo& entry, const TypeInfo& target) {
  const std::vector<std::string_view> arguments = generic_arguments(entry.name);
  return arguments.size() == 2 && target.name == arguments[0] && target.name != arguments[1] ? kKey : kValue;
}

/// The field of a container that holds the user's data, as idioms.h knows it. Empty for all else.
std::string_view payload_field(const End& holder, const End& target) {
  const Family family = holder.idiom.family;
  const bool to_delegate = target.idiom.family == Family::Delegate;
  const bool to_context = target.type.name == "System.Threading.ExecutionContext";
  if (family == Family::Delegate) return target.type.is_array ? "" : "_target";
  if (family == Family::Task) {
    const bool continues = to_delegate || target.type.source_name.starts_with("async ") ||
                           target.type.name == "System.Collections.Generic.List<System.Object>";
    return continues && !holder.type.source_name.starts_with("async ") ? "m_continuationObject" : "";
  }
  if (!holder.idiom.is_part || is_part_of(target.idiom, family)) return "";
  if (!holder.type.is_array && !holder.idiom.is_entry && !without_arguments(holder.type.name).ends_with("Node"))
    return "";
  switch (family) {
    case Family::Dictionary: return key_or_value(holder.type, target.type);
    case Family::Timers: return to_delegate ? "_timerCallback" : to_context ? "_executionContext" : "_state";
    case Family::Cancellation: return to_delegate ? "Callback" : to_context ? "ExecutionContext" : "CallbackState";
    case Family::Semaphore: return "m_continuationObject";
    // A node also points back at its list.
    case Family::LinkedList: return target.idiom.family == family ? "" : "item";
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
  return {LinkKind::Field, field, holder.type.source_name, field,
          holder.type.in_application && holder.idiom.family == Family::None};
}

void label_edges(HeapGraph& graph, const std::vector<Idiom>& idioms) {
  std::unordered_map<uint64_t, Label> by_ends;
  std::map<std::pair<TypeId, std::string>, Label> by_path;
  const auto new_label = [&](TypeId holder, TypeId target) {
    std::vector<Link>& links = graph.types[holder].links;
    // The last label is for all that come after it.
    constexpr size_t kLast = std::numeric_limits<Label>::max() - 1;
    Link link = links.size() >= kLast
                    ? Link{}
                    : link_between({graph.types[holder], idioms[holder]}, {graph.types[target], idioms[target]});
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
      graph.labels[edge] = known->second;
    }
  }
}

/// Nodes that are entries count for themselves, so they are left out.
uint64_t entries_in(const HeapGraph& graph, const std::vector<Idiom>& idioms, NodeId array, Family family) {
  uint64_t keys = 0;
  uint64_t others = 0;
  for (EdgeId edge = graph.first_edge[array]; edge < graph.first_edge[array + 1]; ++edge) {
    if (is_part_of(idioms[graph.node_types[graph.targets[edge]]], family)) continue;
    (graph.link_of(array, edge).path == kKey ? keys : others) += graph.weight_of(edge);
  }
  if (family != Family::Dictionary) return others;
  const std::vector<std::string_view> arguments = generic_arguments(graph.type_of(array).name);
  const bool alike = arguments.size() != 2 || arguments[0] == arguments[1];
  return alike || (keys > 0 && others > 0) ? (keys + others + 1) / 2 : keys + others;
}

void count_entries(HeapGraph& graph, const std::vector<Idiom>& idioms) {
  Bitset counted(graph.node_count());
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    const Idiom idiom = idioms[graph.node_types[node]];
    const bool has_plain_array = idiom.family == Family::List || idiom.family == Family::Queue;
    if (!has_plain_array && idiom.family != Family::Dictionary && idiom.family != Family::Set) continue;
    if (graph.type_of(node).is_array || idiom.is_entry) continue;
    uint64_t entries = 0;
    for (const NodeId array : graph.references(node)) {
      const bool stores = has_plain_array || is_part_of(idioms[graph.node_types[array]], idiom.family);
      if (stores && graph.type_of(array).is_array && counted.insert(array))
        entries += entries_in(graph, idioms, array, idiom.family);
    }
    if (entries > 0)
      graph.entry_counts.push_back({node, static_cast<uint32_t>(std::min<uint64_t>(entries, UINT32_MAX))});
  }
}

}  // namespace

void infer_links(HeapGraph& graph) {
  std::vector<Idiom> idioms;
  for (const TypeInfo& type : graph.types) idioms.push_back(idiom_of(type));
  label_edges(graph, idioms);
  count_entries(graph, idioms);
}

}  // namespace heaproot::gcdump
