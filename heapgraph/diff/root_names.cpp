#include "heapgraph/diff/root_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// The same field on another path cannot be mistaken for the finding if it holds less than this.
constexpr Bytes kSizeable = 16 * kKiB;

}  // namespace

RootNames::RootNames(const OwnershipTree& tree, const Blame& blame) : tree_(tree) {
  for (const OwnerPathId path : tree.subtree(kTopPath)) {
    const BeforeAfter bytes = blame.subtree_bytes[path];
    const OwnerStep& step = tree.step_of(path);
    if (blame.blamed[path] == path && std::max(bytes[0], bytes[1]) >= kSizeable && !step.is_attached() &&
        !step.field.empty())
      sizeable_[step.field].push_back(path);
  }
}

std::string RootNames::of_path(OwnerPathId path) const {
  const OwnerStep& step = tree_.step_of(path);
  if (step.field.empty()) {
    // What a renter left in a pooled array has no field of its own, and neither has a service in a library's list.
    if (tree_.paths[path].is_left_in_pool && !tree_.root_of(path).field.empty())
      return tree_.root_of(path).field.full();
    if (const NameId type = tree_.paths[path].main_type(); step.kind == StepKind::Content && type != kNoName)
      return tree_.types[type].source_name;
    return step.holder == kNoName || step.is_service()
               ? label_of(step)
               : fmt::format("{} to {}", label_of(step), tree_.types[step.holder].source_name);
  }
  const auto same_field = sizeable_.find(step.field);
  if (step.is_attached() || same_field == sizeable_.end() || same_field->second == std::vector{path})
    return step.field.full();
  // The application's nearest field above that none of the other paths has tells this one apart.
  for (OwnerPathId above = tree_.paths[path].parent; above != kTopPath; above = tree_.paths[above].parent) {
    const FieldName& field = tree_.step_of(above).field;
    const auto has_it_too = [&](OwnerPathId other) {
      return other != path && std::ranges::any_of(tree_.lineage(other),
                                                  [&](OwnerPathId id) { return tree_.step_of(id).field == field; });
    };
    if (!field.empty() && tree_.step_of(above).in_application && std::ranges::none_of(same_field->second, has_it_too))
      return fmt::format("{} in {}", step.field.full(), field.full());
  }
  return step.field.full();
}

/// An AsyncLocal's value lies in a map beside its key, and the key is the object that the application's field holds.
std::optional<std::string> RootNames::async_local_beside(OwnerPathId blamed) const {
  if (!tree_.step_of(blamed).field.declaring_type.starts_with(well_known::kAsyncLocalMap)) return std::nullopt;
  for (const OwnerPathId beside : tree_.paths[tree_.paths[blamed].parent].children) {
    for (const SharedReferences& key : tree_.paths[beside].shared) {
      if (const OwnerStep& holder = tree_.step_of(key.owner); holder.in_application) return holder.field.full();
    }
  }
  return std::nullopt;
}

/// The field that the catalogue knows, if any. The storage of a library's generic collection says little by itself, so
/// the field that holds the collection comes first.
std::string RootNames::of_library_field(const Holder& holder) const {
  if (holder.known != nullptr && !holder.known->field.empty()) return tree_.step_of(holder.known_at).field.full();
  const OwnerStep& step = tree_.step_of(holder.source);
  const OwnerStep& above = tree_.step_of(tree_.paths[holder.source].parent);
  const bool is_storage = step.kind == StepKind::Field && step.field.declaring_type.ends_with('>');
  if (is_storage && !above.field.empty() && !above.in_application)
    return fmt::format("{} -> {}", above.field.full(), step.field.full());
  return of_path(holder.source);
}

std::string RootNames::of_root(const GrowthRoot& root, const Holder& holder) const {
  const OwnerStep& step = tree_.step_of(root.blamed);
  if (root.in_application) {
    std::string name = of_path(root.blamed);
    // A known holder, or a collection of .NET, is named by its shape.
    if (!root.container.empty()) {
      const bool says_more =
          holder.known == nullptr && !root.container.declaring_type.starts_with(well_known::kSystemNamespace);
      return says_more ? fmt::format("{} -> {}", name, root.container.full()) : name;
    }
    const OwnerStep& chain = tree_.steps[tree_.paths[root.accumulation].chain_step];
    return root.accumulation != root.blamed && chain.in_application ? fmt::format("{} in {}", chain.field.full(), name)
                                                                    : name;
  }
  if (root.shape->is_look_alike() || (step.kind == StepKind::Root && !step.is_service() && step.holder != kNoName))
    return of_path(root.blamed);

  // The library's field says how it is held, and the application's type says what to look for.
  if (const auto async_local = async_local_beside(root.blamed)) return *async_local + " (AsyncLocal)";
  const std::string name = of_library_field(holder);
  const bool piles_up = root.application_type && root.application_type->objects != 0;
  const bool is_subclass =
      root.application_type && step.kind == StepKind::Field && tree_.types[step.holder].in_application;
  return piles_up || is_subclass ? fmt::format("{} ({})", name, root.application_type->source_name) : name;
}

std::string RootNames::identity_of(const GrowthRoot& root, const Holder& holder) const {
  if (root.in_application) return root.field.full();
  if (const auto async_local = async_local_beside(root.blamed)) return *async_local;
  const bool piles_up = root.application_type && root.application_type->objects != 0;
  const std::string type = piles_up ? root.application_type->source_name : "";
  const bool is_told_by_shape = root.shape->code != "custom" && root.shape != &shapes::kObjects &&
                                !root.shape->is_plain_container() && root.shape != &shapes::kEvent &&
                                root.shape != &shapes::kChain && root.shape != &shapes::kQueue;
  const std::string place = is_told_by_shape && (piles_up || holder.known != nullptr) ? std::string(root.shape->code)
                            : root.field.empty()                                      ? of_path(root.blamed)
                                                                                      : root.field.full();
  return fmt::format("{} ({})", place, type);
}

}  // namespace heaproot
