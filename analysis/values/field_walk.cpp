#include "analysis/values/field_walk.h"

#include <fmt/format.h>

#include "base/edit_distance.h"
#include "base/text.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

constexpr std::string_view kLength = "Length";
constexpr std::string_view kCount = "Count";

/// `Length` of an array or a string, and `Count` of a collection that keeps one.
std::optional<uint64_t> extent_of(const HeapGraph& graph, NodeId node, std::string_view name) {
  if (node == kNoNode || graph.is_folded(node)) return std::nullopt;
  const TypeInfo& type = graph.type_of(node);
  if (name == kLength && type.element_size != 0) return (graph.sizes[node] - type.base_size) / type.element_size;
  return name == kCount ? graph.entry_count(node) : std::nullopt;
}

/// Whether it is told from others by its content, as a string or a boxed number is.
bool is_value_itself(const TypeInfo& type) {
  return type.name == well_known::kString || std::ranges::count(type.base_types, well_known::kValueType) > 0;
}

}  // namespace

FieldWalk::FieldWalk(std::vector<std::string> path) {
  for (std::string& name : path) steps_.push_back({std::move(name)});
}

std::optional<Value> FieldWalk::read(ValueReader& reader, Place place, Detail detail) {
  for (Step& step : steps_) {
    if (place.type == nullptr || place.is_null()) break;
    if (const std::optional<Slot> slot = reader.field(place, step.name)) {
      step.was_found = true;
      place = reader.open(*slot);
      continue;
    }
    std::optional<uint64_t> extent;
    if (&step == &steps_.back() && step.name == kLength) extent = reader.length(place);
    if (&step == &steps_.back() && step.name == kCount && place.object != 0)
      extent = extent_of(reader.heap.graph, reader.heap.graph.node_at(place.object), kCount);
    if (extent) {
      step.was_found = true;
      return Value::of_count(*extent);
    }
    const auto [known, fresh] = step.lacking.try_emplace(place.type->name);
    if (fresh) known->second = reader.lore(*place.type).field_names;
    if (fresh && reader.length(place)) known->second.emplace_back(kLength);
    return std::nullopt;
  }
  return read_value(reader, place, detail);
}

std::optional<std::pair<Label, size_t>> FieldWalk::link_for(const HeapGraph& graph, TypeId type, size_t step) {
  const auto [known, fresh] = links_.try_emplace({type, step});
  if (!fresh) return known->second;
  const TypeInfo& info = graph.types[type];
  std::string path;
  for (size_t last = step; last < steps_.size(); ++last) {
    path += (last == step ? "" : ".") + steps_[last].name;
    const auto link = std::ranges::find_if(info.links, [&](const Link& one) {
      return one.kind == LinkKind::Field && source_field_name(one.path) == path;
    });
    if (link != info.links.end())
      return known->second = {static_cast<Label>(link - info.links.begin()), last + 1 - step};
  }
  std::vector<std::string> names;
  const auto add_name = [&](const std::string& own) {
    const std::string name = source_field_name(own);
    names.push_back(name.substr(0, name.find('.')));
  };
  for (const Link& link : info.links) add_name(link.path);
  for (const ValueField& field : info.value_fields) add_name(field.path);
  needs_values_ = needs_values_ || std::ranges::count(names, steps_[step].name) > 0;
  if (info.element_size != 0) names = {std::string(kLength)};
  steps_[step].lacking.try_emplace(info.source_name, std::move(names));
  return std::nullopt;
}

std::optional<Value> FieldWalk::read(const HeapGraph& graph, NodeId node) {
  for (size_t step = 0; step < steps_.size();) {
    if (graph.is_folded(node)) return Value();
    if (const auto extent = step + 1 == steps_.size() ? extent_of(graph, node, steps_[step].name) : std::nullopt) {
      steps_[step].was_found = true;
      return Value::of_count(*extent);
    }
    const auto link = link_for(graph, graph.node_types[node], step);
    if (!link) return std::nullopt;
    for (const size_t end = step + link->second; step < end; ++step) steps_[step].was_found = true;
    EdgeId edge = graph.first_edge[node];
    while (edge < graph.first_edge[node + 1] && graph.labels[edge] != link->first) ++edge;
    if (edge == graph.first_edge[node + 1]) return Value::null();
    node = graph.targets[edge];
  }
  needs_values_ = needs_values_ || is_value_itself(graph.type_of(node));
  if (graph.is_folded(node)) return Value();
  return Value{.kind = Value::Kind::Object,
               .text = short_type_name(graph.type_of(node).source_name),
               .object = graph.address_of(node)};
}

void FieldWalk::merge(const FieldWalk& other) {
  needs_values_ = needs_values_ || other.needs_values_;
  for (size_t index = 0; index < steps_.size(); ++index) {
    steps_[index].was_found = steps_[index].was_found || other.steps_[index].was_found;
    steps_[index].lacking.insert(other.steps_[index].lacking.begin(), other.steps_[index].lacking.end());
  }
}

Status FieldWalk::check() const {
  const auto step =
      std::ranges::find_if(steps_, [](const Step& one) { return !one.was_found && !one.lacking.empty(); });
  if (step == steps_.end()) return {};
  std::optional<std::pair<size_t, std::string>> nearest;
  for (const auto& [type, names] : step->lacking) {
    for (const std::string& name : names) {
      // Two letters that are swapped are one slip.
      const size_t distance = edit_distance(ascii_lowercase(step->name), ascii_lowercase(name));
      const std::pair candidate(std::ranges::is_permutation(name, step->name) ? distance / 2 : distance, name);
      if (!name.empty() && (!nearest || candidate < *nearest)) nearest = candidate;
    }
  }
  const std::string who = step->lacking.size() == 1
                              ? step->lacking.begin()->first + " has no"
                              : fmt::format("none of {} has a", format_count(step->lacking.size(), "type"));
  return fail(ErrorCode::Usage, fmt::format("{} field '{}'{}", who, step->name,
                                            nearest ? fmt::format("; the nearest is {}", nearest->second) : ""));
}

}  // namespace heaproot
