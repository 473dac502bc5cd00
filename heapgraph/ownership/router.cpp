#include "heapgraph/ownership/router.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

// Past these, objects are assigned to the last path that was made. They bound the work on heaps such as a compiler's,
// where nearly every object has a path of its own.
constexpr uint8_t kLongestPath = 64;
constexpr size_t kMostPaths = 2'000'000;
// In a densely linked graph, objects are reached by every order of their fields. So in a tree with many paths, a field
// that ends many of them starts no more, and continues a chain instead. Rarer fields still get their paths.
constexpr size_t kManyPaths = 20'000;
constexpr uint32_t kManyPathsOfField = 500;
/// Containers of containers can nest as deep as a JSON document does.
constexpr int kMostNestedContents = 6;

// What a step adds to the cost of a path. Of two paths to an object that are otherwise equal, the cheaper gets it.
constexpr uint32_t kContentCost = 1;
constexpr uint32_t kApplicationFieldCost = 2;
constexpr uint32_t kFrameworkFieldCost = 3;
/// A lambda's cache, a closure, a token or a stack is seldom what a developer would call the owner.
constexpr uint32_t kIncidentalCost = 5;

uint64_t child_key(OwnerPathId parent, StepId step) { return uint64_t{parent} << 32 | step; }

bool is_incidental(const PathStep& step) {
  const bool by_field = step.kind != StepKind::Content && !step.field.empty();
  const std::string& name = by_field ? step.field.name : step.detail;
  const bool into_token =
      step.role != StepRole::OtherMember &&
      (name == well_known::kTokenSource || name.ends_with(fmt::format(".{}", well_known::kTokenSource)));
  return step.role == StepRole::AnyStack || is_compilers_field(name) || into_token ||
         (step.kind == StepKind::Field && is_closure(step.field.declaring_type));
}

uint32_t cost_of(const PathStep& step) {
  if (is_incidental(step)) return kIncidentalCost;
  if (step.kind == StepKind::Content || step.is_service()) return kContentCost;
  return step.in_application ? kApplicationFieldCost : kFrameworkFieldCost;
}

/// Whether it is a container that can grow by itself. Tasks, delegates and arrays are as often plain entries.
bool holds_entries(ContainerKind kind) {
  return !kind.is_part && kind.family != Family::Task && kind.family != Family::Delegate &&
         kind.family != Family::Array;
}

/// Equal for steps that are the same from heap to heap. The content of a container is told by its role alone.
std::string identity_of(const OwnerStep& step) {
  return fmt::format("{} {} {} {} {} {} {}", static_cast<int>(step.kind), static_cast<int>(step.content_family),
                     static_cast<int>(step.role), static_cast<int>(step.root_kind), step.holder, step.detail,
                     step.kind == StepKind::Content ? "" : step.field.full());
}

}  // namespace

Router::Router(OwnershipTree& tree) : tree_(tree), costs_(1), depths_(1), paths_of_step_(1) {
  tree_.steps.emplace_back();
  tree_.paths.push_back({.measures = std::vector<Measure>(tree_.heap_count)});
}

NameId Router::intern(const TypeInfo& type) {
  const auto [known, fresh] = types_.try_emplace(type.name + '\n' + type.source_name, tree_.types.size());
  if (fresh) {
    const bool is_load_context =
        type.name == well_known::kLoadContext || std::ranges::count(type.base_types, well_known::kLoadContext) > 0;
    tree_.types.push_back({type.name, type.source_name,
                           identities_.try_emplace(type.source_name, known->second).first->second, type.in_application,
                           type.is_array, is_load_context, type.is_emitted, container_kind_of(type), type.base_size,
                           type.element_size});
    std::vector<std::string>& declarers = declarers_.emplace_back();
    for (const Link& link : type.links) {
      if (link.kind == LinkKind::Field && std::ranges::count(declarers, link.declaring_type) == 0)
        declarers.push_back(link.declaring_type);
    }
  }
  return known->second;
}

StepId Router::intern(OwnerStep step) {
  const auto [known, fresh] = steps_.try_emplace(identity_of(step), tree_.steps.size());
  if (fresh) {
    step.is_borrowed = step.is_borrowed || (step.kind == StepKind::Field && is_borrowed_reference(step.field));
    tree_.steps.push_back(std::move(step));
    paths_of_step_.push_back(0);
  }
  return known->second;
}

OwnerPathId Router::child(OwnerPathId parent, StepId step) {
  const uint64_t key = child_key(parent, step);
  if (const auto known = children_.find(key); known != children_.end()) return known->second;
  if (parent != kTopPath && (depths_[parent] == kLongestPath || tree_.paths.size() >= kMostPaths)) return parent;
  const auto path = static_cast<OwnerPathId>(tree_.paths.size());
  tree_.paths.push_back({.parent = parent, .step = step, .measures = std::vector<Measure>(tree_.heap_count)});
  tree_.paths[parent].children.push_back(path);
  ++paths_of_step_[step];
  costs_.push_back(costs_[parent] + cost_of(tree_.steps[step]));
  depths_.push_back(static_cast<uint8_t>(depths_[parent] + 1));
  return children_[key] = path;
}

Route Router::enter(OwnerPathId from, OwnerPathId path, Access access) {
  if (path == from) return {from, Access::Inside};
  if (access == Access::Indirect) tree_.paths[path].leads_to_parts = true;
  return {path, access};
}

Route Router::route_root(const Root& root, NameId target) {
  OwnerStep step{step_of(root)};
  // Thread ids differ from process to process. What the handles and stacks point at tells them apart instead.
  if (root.kind == RootKind::Stack) {
    step.role = StepRole::AnyStack;
    step.detail.clear();
  }
  if (root.kind == RootKind::Stack || root.kind == RootKind::Handle) step.holder = tree_.types[target].identity;
  const bool to_part = root.kind == RootKind::ThreadStatic && tree_.types[target].container.is_part;
  const KnownPool* pool = step.in_application ? nullptr : known_pool(step.field);
  const OwnerPathId path = child(kTopPath, intern(std::move(step)));
  tree_.paths[path].pool = pool;
  return {path, to_part ? Access::Indirect : Access::Direct};
}

Route Router::route_singleton(StepRole role, NameId type) {
  const NamedType& named = tree_.types[type];
  const OwnerStep step{{.role = role, .detail = named.source_name, .in_application = named.in_application},
                       named.identity};
  return {child(kTopPath, intern(step)), Access::Direct};
}

Route Router::route(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target) {
  Route found = route_by_kind(from, context, holder, link, target);
  if (found.path != from && found.chain_step == 0) note_pool(from, holder, target, found);
  found.is_among_elements = found.chain_step != 0 && tree_.step_of(found.path).kind == StepKind::Content;
  return found;
}

/// A pool answers for its own structure and its buffers. Whatever else it refers to, it gets only if nothing else does.
void Router::note_pool(OwnerPathId from, NameId holder, NameId target, Route& route) {
  OwnerPath& path = tree_.paths[route.path];
  const OwnerStep& step = tree_.step_of(route.path);
  const KnownPool* pool = tree_.paths[from].pool;
  if (pool == nullptr && !step.in_application && !step.field.empty()) pool = known_pool(step.field);
  if (pool == nullptr) return;
  const NamedType& outer = tree_.types[holder];
  const NamedType& inner = tree_.types[target];
  const bool lists_buffers = outer.name == well_known::kArrayOfArrays || outer.name.ends_with("[][]") ||
                             outer.container.is_part || matches_glob(pool->own_types, outer.name);
  const bool from_buffer = outer.is_array && !lists_buffers;
  if (!from_buffer &&
      (known_family(inner.container.family).is_building_block || matches_glob(pool->own_types, inner.name))) {
    path.pool = pool;
    return;
  }
  path.is_left_in_pool = from_buffer;
  route.access = Access::Backward;
}

Route Router::route_by_kind(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target) {
  if (link.kind == LinkKind::Field || link.kind == LinkKind::Element) {
    return tree_.types[holder].container.family == Family::None
               ? route_field(from, holder, link, target)
               : route_in_container(from, context, holder, link, target);
  }
  PathStep step = step_of(link);
  if (!step.is_attached()) return route_content(from, {std::move(step)}, link, Access::Direct);
  const OwnerPathId path = child(from, intern(OwnerStep{std::move(step)}));
  return enter(from, path, tree_.types[target].container.is_part ? Access::Indirect : Access::Direct);
}

Route Router::route_in_container(OwnerPathId from, Family context, NameId holder, const Link& link, NameId target) {
  const ContainerKind outer = tree_.types[holder].container;
  const ContainerKind inner = tree_.types[target].container;
  // In a debug build, the box of an async method points at its state machine instead of containing it.
  if (outer.family == Family::Task && link.path == well_known::kBoxStateMachine) return {from, Access::Inside};
  std::optional<PathStep> step = content_step(outer.family, link);
  // The fields that others add to a container in a subclass, or the locals of an async method.
  if (!step && link.kind == LinkKind::Field && (is_outside_framework(link) || is_async_method(link.declaring_type)))
    return route_field(from, holder, link, target);
  if (outer.family == Family::Task && link.path == well_known::kTaskAntecedent)
    return route_content(from, {{StepKind::Content, StepRole::Antecedent}}, link, Access::Backward);

  if (step && step->role == StepRole::Registration)
    return route_content(from, {*step, kNoName, Family::None, true}, link, Access::Indirect);

  const bool to_handler = step && step->role == StepRole::Handler;
  const bool to_own_part = inner.family == context && (inner.is_part || (context == Family::Delegate && !to_handler));
  const bool to_storage = !step && (known_family(inner.family).is_building_block || inner.family == outer.family);
  if ((to_own_part || to_storage) && !outer.is_leaf) return {from, Access::Inside};
  if (!step) {
    step = {.kind = StepKind::Content,
            .role = link.kind == LinkKind::Element ? StepRole::Element : StepRole::OtherMember,
            .detail = source_field_name(link.path)};
  }

  if (const OwnerPathId start = start_of_chain(from, holder, target); start != kTopPath) {
    // The chain's field is the one that holds this container.
    OwnerPathId field = from;
    while (field != start && tree_.step_of(field).kind == StepKind::Content) field = tree_.paths[field].parent;
    return {start, Access::Indirect, field == start ? intern(OwnerStep{*step}) : tree_.paths[field].step};
  }
  const Family own_family = holds_entries(inner) ? inner.family : Family::None;
  return route_content(from, {std::move(*step), kNoName, own_family}, link,
                       inner.is_part ? Access::Indirect : Access::Direct);
}

Route Router::route_field(OwnerPathId from, NameId holder, const Link& link, NameId target) {
  const StepId step = intern(OwnerStep{step_of(link), tree_.types[holder].identity});
  if (const OwnerPathId start = start_of_chain(from, holder, target); start != kTopPath)
    return {start, Access::Indirect, step};
  if (continues_own_chain(from, step, link, target)) return {from, Access::Indirect, step};
  const OwnerPathId path = child(from, step);
  if (path != from && tree_.steps[step].is_borrowed) return {path, Access::Indirect};
  const bool to_part = tree_.types[target].container.is_part && !tree_.types[target].is_array;
  return enter(from, path, to_part ? Access::Indirect : Access::Direct);
}

/// The nodes of a tree or a graph may be of many subclasses. From the second hop on by their base class's fields, they
/// are one chain.
bool Router::continues_own_chain(OwnerPathId from, StepId step, const Link& link, NameId target) const {
  const OwnerStep& last = tree_.step_of(from);
  const bool is_second_hop = last.kind == StepKind::Field && last.field.declaring_type == link.declaring_type;
  if (is_second_hop && tree_.types[target].container.family == Family::None &&
      std::ranges::count(declarers_[target], link.declaring_type) > 0)
    return true;
  return tree_.paths.size() >= kManyPaths && paths_of_step_[step] >= kManyPathsOfField &&
         !children_.contains(child_key(from, step));
}

Route Router::route_content(OwnerPathId from, OwnerStep step, const Link& link, Access access) {
  int nested = 0;
  for (OwnerPathId path = from; tree_.step_of(path).kind == StepKind::Content; path = tree_.paths[path].parent)
    ++nested;
  if (access == Access::Backward && tree_.step_of(from).role == step.role) return {from, Access::Backward};
  if (nested == kMostNestedContents) return {from, Access::Inside};
  if (is_outside_framework(link)) {
    step.field = {link.declaring_type, source_field_name(link.field)};
    step.in_application = link.in_application;
  }
  const OwnerPathId path = child(from, intern(std::move(step)));
  return enter(from, path, access);
}

/// The path further up that already holds objects of the target's type, or the top. A framework type that turns up
/// again beneath one of the application's is a different thing, as with a DI scope held by a service of another.
OwnerPathId Router::start_of_chain(OwnerPathId from, NameId holder, NameId target) const {
  const NamedType& type = tree_.types[target];
  if (type.container.family != Family::None && !is_async_method(type.source_name)) return kTopPath;
  NameId above = tree_.types[holder].identity;
  for (OwnerPathId path = from; path != kTopPath; path = tree_.paths[path].parent) {
    if (above == type.identity) return path;
    if (above != kNoName && tree_.types[above].in_application && !type.in_application) break;
    above = tree_.step_of(path).holder;
  }
  return kTopPath;
}

}  // namespace heaproot
