#include "heapgraph/ownership/router.h"

#include <fmt/core.h>

#include <algorithm>

#include "dumpreader/base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

// Past these, objects are filed in the last place that was made. They bound the work on heaps such as a compiler's,
// where nearly every object has a path of its own.
constexpr uint8_t kDeepestPlace = 64;
constexpr size_t kMostPlaces = 2'000'000;
constexpr int kMostNestedPayloads = 6;

constexpr std::string_view kLoadContext = "System.Runtime.Loader.AssemblyLoadContext";

uint32_t cost_of(const Step& step) {
  // A lambda's cache, a closure or a token is seldom what a developer would call the owner.
  const bool incidental =
      contains(step.label, "(") || step.label.starts_with("closure") || step.label.ends_with("._source");
  if (incidental) return 5;
  if (step.kind == StepKind::Payload) return 1;
  return step.in_application ? 2 : 3;
}

}  // namespace

Router::Router(OwnershipTree& tree) : tree_(tree), costs_(1), depths_(1) {
  tree_.steps.emplace_back();
  tree_.places.push_back({.measures = std::vector<Measure>(tree_.heap_count)});
}

NameId Router::intern(const TypeInfo& type) {
  const auto [known, fresh] = types_.try_emplace(type.name + '\n' + type.source_name, tree_.types.size());
  if (fresh) {
    const bool is_load_context = type.name == kLoadContext || std::ranges::count(type.base_types, kLoadContext) > 0;
    tree_.types.push_back({type.name, type.source_name,
                           identities_.try_emplace(type.source_name, known->second).first->second, type.in_application,
                           is_load_context, type.is_emitted, idiom_of(type)});
  }
  return known->second;
}

StepId Router::intern(Step step) {
  const std::string key = fmt::format("{} {} {}", static_cast<int>(step.kind), step.holder, step.label);
  const auto [known, fresh] = steps_.try_emplace(key, tree_.steps.size());
  if (fresh) tree_.steps.push_back(std::move(step));
  return known->second;
}

PlaceId Router::child(PlaceId parent, StepId step) {
  const uint64_t key = uint64_t{parent} << 32 | step;
  if (const auto known = children_.find(key); known != children_.end()) return known->second;
  if (parent != kTopPlace && (depths_[parent] == kDeepestPlace || tree_.places.size() >= kMostPlaces)) return parent;
  const auto place = static_cast<PlaceId>(tree_.places.size());
  tree_.places.push_back({.parent = parent, .step = step, .measures = std::vector<Measure>(tree_.heap_count)});
  tree_.places[parent].children.push_back(place);
  costs_.push_back(costs_[parent] + cost_of(tree_.steps[step]));
  depths_.push_back(static_cast<uint8_t>(depths_[parent] + 1));
  return children_[key] = place;
}

Route Router::enter(PlaceId from, PlaceId place, Access door) {
  if (place == from) return {from, Access::Inside};
  if (door == Access::Side) tree_.places[place].leads_to_parts = true;
  return {place, door};
}

Route Router::route_root(const Root& root, NameId target) {
  Step step{
      .label = root_label(root), .in_application = root.in_application, .root_kind = root.kind, .tier = root.tier};
  if (!root.declaring_type.empty()) step.field = root.declaring_type + "." + source_field_name(root.name);
  // Thread ids differ from process to process. What the handles and stacks point at tells them apart instead.
  if (root.kind == RootKind::Stack) step.label = "stack (conservative)";
  if (root.kind == RootKind::Stack || root.kind == RootKind::Handle) step.holder = tree_.types[target].identity;
  const bool side = root.kind == RootKind::ThreadStatic && tree_.types[target].idiom.is_part;
  return {child(kTopPlace, intern(std::move(step))), side ? Access::Side : Access::Front};
}

Route Router::route(PlaceId from, Family context, NameId holder, const Link& link, NameId target) {
  const Idiom outer = tree_.types[holder].idiom;
  const Idiom inner = tree_.types[target].idiom;
  const Access door = inner.is_part ? Access::Side : Access::Front;
  if (link.kind == LinkKind::LoaderAllocator || (link.kind == LinkKind::Dependent && link.field.empty())) {
    return route_payload(from, link_label(link), link, Access::Front);
  }
  if (link.kind == LinkKind::Static || link.kind == LinkKind::Dependent) {
    const Step step{StepKind::Attached,
                    link_label(link),
                    link.declaring_type + "." + source_field_name(link.field),
                    link.in_application,
                    kNoName,
                    {},
                    {},
                    link.kind};
    const PlaceId place = child(from, intern(step));
    return enter(from, place, door);
  }
  if (outer.family == Family::None) return route_field(from, holder, link, target);

  // In a debug build, the box of an async method points at its state machine instead of containing it.
  if (outer.family == Family::Task && link.path == "StateMachine") return {from, Access::Inside};
  std::optional<std::string> label = payload_label(outer.family, link);
  // The application's own fields in a subclass of a container, or the locals of an async method.
  if (!label && link.kind == LinkKind::Field && (link.in_application || link.declaring_type.starts_with("async "))) {
    return route_field(from, holder, link, target);
  }
  if (outer.family == Family::Task && link.path == "m_antecedent")
    return route_payload(from, "[antecedent]", link, Access::Back);
  const bool own_kind =
      inner.family == context && (inner.is_part || (context == Family::Delegate && label != "[handler]"));
  const bool plumbing = !label && (is_building_block(inner.family) || inner.family == outer.family);
  if ((own_kind || plumbing) && !outer.holds_only_payload) return {from, Access::Inside};
  if (!label)
    label = link.kind == LinkKind::Element ? link_label(link) : fmt::format("[{}]", source_field_name(link.path));

  if (const PlaceId start = start_of_chain(from, holder, target); start != kTopPlace) {
    // The chain's field is the one that holds this container.
    PlaceId field = from;
    while (field != start && tree_.step_of(field).kind == StepKind::Payload) field = tree_.places[field].parent;
    return {start, Access::Side,
            field == start ? intern(Step{.kind = StepKind::Payload, .label = *label}) : tree_.places[field].step};
  }
  return route_payload(from, std::move(*label), link, door);
}

Route Router::route_field(PlaceId from, NameId holder, const Link& link, NameId target) {
  const std::string label = link_label(link);
  const StepId step = intern(Step{StepKind::Field, label, label, link.in_application, tree_.types[holder].identity});
  if (const PlaceId start = start_of_chain(from, holder, target); start != kTopPlace)
    return {start, Access::Side, step};
  const PlaceId place = child(from, step);
  const bool to_part = tree_.types[target].idiom.is_part && !tree_.types[target].name.ends_with(']');
  return enter(from, place, to_part ? Access::Side : Access::Front);
}

Route Router::route_payload(PlaceId from, std::string label, const Link& link, Access access) {
  // Containers of containers can nest as deep as a JSON document does.
  int nested = 0;
  for (PlaceId place = from; tree_.step_of(place).kind == StepKind::Payload; place = tree_.places[place].parent)
    ++nested;
  if (access == Access::Back && tree_.step_of(from).label == label) return {from, Access::Back};
  if (nested == kMostNestedPayloads) return {from, Access::Inside};
  Step step{.kind = StepKind::Payload, .label = std::move(label), .link_kind = link.kind};
  if (link.in_application) {
    step.field = link.declaring_type + "." + source_field_name(link.field);
    step.in_application = true;
  }
  const PlaceId place = child(from, intern(std::move(step)));
  return enter(from, place, access);
}

/// The place further up that already holds objects of the target's type, or the top. A framework type that turns up
/// again beneath one of the application's is a different thing, as with a DI scope held by a service of another.
PlaceId Router::start_of_chain(PlaceId from, NameId holder, NameId target) const {
  const NamedType& type = tree_.types[target];
  if (type.idiom.family != Family::None && !type.source_name.starts_with("async ")) return kTopPlace;
  NameId above = tree_.types[holder].identity;
  for (PlaceId place = from; place != kTopPlace; place = tree_.places[place].parent) {
    if (above == type.identity) return place;
    if (above != kNoName && tree_.types[above].in_application && !type.in_application) break;
    above = tree_.step_of(place).holder;
  }
  return kTopPlace;
}

}  // namespace heaproot
