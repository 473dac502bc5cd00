#include "heapgraph/diff/root_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "heapgraph/step_labels.h"

namespace heaproot {
namespace {

/// The same field on another path cannot be mistaken for the finding if it holds less than this.
constexpr Bytes kSizeable = 16 * kKiB;
/// A field of the application that is more steps above a framework's field seldom has to do with its growth.
constexpr size_t kFarthestField = 3;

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
    return step.holder == kNoName ? label_of(step)
                                  : fmt::format("{} to {}", label_of(step), tree_.types[step.holder].source_name);
  }
  const auto same_field = sizeable_.find(step.field);
  if (step.is_attached() || same_field == sizeable_.end() || same_field->second == std::vector{path})
    return step.field.full();
  // The nearest field above that none of the other paths has tells this one apart.
  for (OwnerPathId above = tree_.paths[path].parent; above != kTopPath; above = tree_.paths[above].parent) {
    const FieldName& field = tree_.step_of(above).field;
    const auto has_it_too = [&](OwnerPathId other) {
      return other != path && std::ranges::any_of(tree_.lineage(other),
                                                  [&](OwnerPathId id) { return tree_.step_of(id).field == field; });
    };
    if (!field.empty() && std::ranges::none_of(same_field->second, has_it_too))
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

std::string RootNames::of_root(const GrowthRoot& root, OwnerPathId accumulation) const {
  const OwnerStep& step = tree_.step_of(root.blamed);
  std::string name = of_path(root.blamed);
  if (step.in_application) {
    const OwnerStep& chain = tree_.steps[tree_.paths[accumulation].chain_step];
    return accumulation != root.blamed && chain.in_application ? fmt::format("{} in {}", chain.field.full(), name)
                                                               : name;
  }
  if (root.shape->is_look_alike() || (step.kind == StepKind::Root && step.holder != kNoName)) return name;

  // The framework's field says how it is held, and the application's field or type says what to look for.
  if (const auto async_local = async_local_beside(root.blamed)) return *async_local + " (AsyncLocal)";
  const std::string own = step.field.empty() ? name : step.field.full();
  OwnerPathId above = tree_.paths[root.blamed].parent;
  for (size_t distance = 0; distance < kFarthestField && above != kTopPath; ++distance) {
    if (tree_.step_of(above).in_application) return fmt::format("{} in {}", own, tree_.step_of(above).field.full());
    above = tree_.paths[above].parent;
  }
  return root.application_type ? fmt::format("{} ({})", own, root.application_type->source_name) : name;
}

}  // namespace heaproot
