#include "heapgraph/ownership/ownership_tree.h"

#include <algorithm>
#include <ranges>

namespace heaproot {

Measure& Measure::operator+=(const Measure& other) {
  bytes += other.bytes;
  native += other.native;
  objects += other.objects;
  references += other.references;
  direct_objects += other.direct_objects;
  entries += other.entries;
  doubtful_objects += other.doubtful_objects;
  return *this;
}

TypeShare& OwnerPath::share_of(NameId type) {
  const auto found = std::ranges::lower_bound(types, type, {}, &TypeShare::type);
  return found != types.end() && found->type == type ? *found : *types.insert(found, {type});
}

void OwnerPath::add_shares(std::vector<NameId> of_types) {
  std::erase_if(of_types, [&](NameId type) { return std::ranges::binary_search(types, type, {}, &TypeShare::type); });
  std::ranges::sort(of_types);
  const auto known = std::ssize(types);
  for (const NameId type : of_types) {
    if (std::ssize(types) == known || types.back().type != type) types.push_back({type});
  }
  std::ranges::inplace_merge(types, types.begin() + known, {}, &TypeShare::type);
}

void OwnerPath::add_shared(OwnerPathId owner, std::span<const NameId> of_types, BeforeAfter count) {
  auto found = std::ranges::lower_bound(shared, owner, {}, &SharedReferences::owner);
  if (found == shared.end() || found->owner != owner) found = shared.insert(found, {owner});
  found->count[0] += count[0];
  found->count[1] += count[1];
  for (const NameId type : of_types) {
    const auto position = std::ranges::lower_bound(found->types, type);
    if (position == found->types.end() || *position != type) found->types.insert(position, type);
  }
}

NameId OwnerPath::main_type() const {
  const auto most = std::ranges::max_element(types, {}, [](const TypeShare& share) {
    const auto [fewer, more] = std::minmax(share.direct_objects[0], share.direct_objects[1]);
    return std::pair(more - fewer, more);
  });
  return most == types.end() ? kNoName : most->type;
}

const OwnerStep& OwnershipTree::root_of(OwnerPathId path) const {
  while (paths[path].parent != kTopPath) path = paths[path].parent;
  return step_of(path);
}

std::vector<OwnerPathId> OwnershipTree::lineage(OwnerPathId path) const {
  std::vector<OwnerPathId> found;
  for (; path != kTopPath; path = paths[path].parent) found.push_back(path);
  std::ranges::reverse(found);
  return found;
}

RetentionPath OwnershipTree::steps_to(OwnerPathId path) const {
  RetentionPath found;
  for (const OwnerPathId above : lineage(path)) append_step(above, found);
  return found;
}

void OwnershipTree::append_step(OwnerPathId path, RetentionPath& to) const {
  const auto chain = chains_to_services.find(path);
  if (chain == chains_to_services.end()) {
    to.push_back(step_of(path));
    return;
  }
  for (const StepId step : chain->second) to.push_back(steps[step]);
  to.emplace_back(step_of(path)).kind = StepKind::Type;
}

std::vector<OwnerPathId> OwnershipTree::subtree(OwnerPathId path) const {
  std::vector<OwnerPathId> found = {path};
  for (size_t done = 0; done < found.size(); ++done) {
    const std::vector<OwnerPathId>& children = paths[found[done]].children;
    found.insert(found.end(), children.begin(), children.end());
  }
  return found;
}

std::vector<OwnerPathId> OwnershipTree::highest_kept_alive(size_t end) const {
  const std::vector<OwnerPathId> order = subtree(kTopPath);
  std::vector<OwnerPathId> highest(paths.size());
  std::vector<uint32_t> depths(paths.size());
  for (const OwnerPathId path : order) {
    highest[path] = path;
    depths[path] = depths[paths[path].parent] + 1;
  }
  const auto raise = [&](OwnerPathId path, OwnerPathId above) {
    if (depths[above] < depths[highest[path]]) highest[path] = above;
  };
  for (const OwnerPathId path : std::views::reverse(order)) {
    for (const SharedReferences& shared : paths[path].shared) {
      // It counts if at least half of many holders are pointed back at. One service that all point at does not.
      const uint64_t owners = paths[shared.owner].measures[end * (heap_count - 1)].direct_objects;
      if (owners > 1 && shared.count[end] * 2 >= owners && is_within(path, shared.owner)) raise(path, shared.owner);
    }
    raise(paths[path].parent, highest[path]);
  }
  for (const OwnerPathId path : order) highest[path] = highest[highest[path]];
  return highest;
}

OwnerPathId OwnershipTree::nearest_field(OwnerPathId path) const {
  while (step_of(path).kind == StepKind::Content && step_of(path).field.empty()) path = paths[path].parent;
  return path;
}

std::vector<bool> OwnershipTree::passing_paths() const {
  std::vector<bool> passing(paths.size());
  for (const OwnerPathId path : subtree(kTopPath))
    passing[path] = path != kTopPath && (passing[paths[path].parent] || step_of(path).is_passing());
  return passing;
}

bool OwnershipTree::is_within(OwnerPathId path, OwnerPathId ancestor) const {
  while (path != ancestor && path != kTopPath) path = paths[path].parent;
  return path == ancestor;
}

}  // namespace heaproot
