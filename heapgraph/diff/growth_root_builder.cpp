#include "heapgraph/diff/growth_root_builder.h"

#include <algorithm>
#include <cmath>

#include "heapgraph/diff/shape_recognition.h"
#include "heapgraph/diff/turnover.h"

namespace heaproot {
namespace {

/// The way down to where things pile up follows a child only if it has at least half of the change.
constexpr uint64_t kMainChildOneIn = 2;
/// How many steps beneath a container to look for a type of the application. Farther ones say little about an entry.
constexpr int kFarthestType = 6;
/// A branch with under a twentieth of the change is not where to look for that type.
constexpr uint64_t kMinorBranchOneIn = 20;
/// A type counts as piling up if it gained one object for every hundred entries, so that one-offs do not.
constexpr int64_t kEntriesPerNumerousObject = 100;
/// If a container kept its entries while this many objects came, the growth is not in the container.
constexpr int64_t kManyObjectsBesideEntries = 100;

Series series_of(const OwnerPath& path, uint64_t Measure::* member) {
  Series series;
  for (const Measure& measure : path.measures) series.push_back(measure.*member);
  return series;
}

}  // namespace

GrowthRootBuilder::GrowthRootBuilder(const OwnershipTree& tree, const Blame& blame)
    : tree_(tree), blame_(blame), names_(tree, blame), members_(tree.paths.size()) {
  for (const OwnerPathId path : tree.subtree(kTopPath)) {
    members_[blame.blamed[path]].push_back(path);
  }
}

uint64_t GrowthRootBuilder::weight(OwnerPathId path) const { return std::abs(change_of(blame_.subtree_bytes[path])); }

Series GrowthRootBuilder::entries_of(OwnerPathId id) const {
  const OwnerPath& path = tree_.paths[id];
  if (path.has_entries) return series_of(path, &Measure::entries);
  // The objects are themselves the entries of a chain, a weak table, or a root with many targets.
  if (multiplied_share(ends_of(path, &Measure::direct_objects)) > 0) return series_of(path, &Measure::direct_objects);
  const NameId type = path.main_type();
  const OwnerPathId elements = heaviest_child(id);
  if (type == kNoName || tree_.types[type].container.family != Family::Array || elements == kTopPath) return {};
  return series_of(tree_.paths[elements], &Measure::references);
}

/// Of those for which the same field is blamed. The top if there is none.
OwnerPathId GrowthRootBuilder::heaviest_child(OwnerPathId path) const {
  OwnerPathId heaviest = kTopPath;
  for (const OwnerPathId child : tree_.paths[path].children) {
    if (blame_.blamed[child] != blame_.blamed[path] || weight(child) == 0) continue;
    if (heaviest == kTopPath || weight(child) > weight(heaviest)) heaviest = child;
  }
  return heaviest;
}

/// The first container on the way down whose entries multiplied: in a dictionary of lists that may be the lists.
OwnerPathId GrowthRootBuilder::accumulation_point(OwnerPathId blamed) const {
  OwnerPathId first_container = kTopPath;
  for (OwnerPathId path = blamed;;) {
    const Series entries = entries_of(path);
    if (!entries.empty()) {
      if (explains({entries.front(), entries.back()}, blame_.subtree_bytes[path])) return path;
      if (first_container == kTopPath) first_container = path;
    }
    const OwnerPathId child = heaviest_child(path);
    if (child == kTopPath || weight(child) * kMainChildOneIn < weight(path))
      return first_container != kTopPath ? first_container : path;
    path = child;
  }
}

/// The nearest path at or beneath `accumulation` that holds a fair part of the change in a type of the application.
/// If most entries have a callback, its target counts however small it is, since it tells which code added them.
OwnerPathId GrowthRootBuilder::path_of_application_type(OwnerPathId accumulation) const {
  const Series entries = entries_of(accumulation);
  const auto is_callback = [&](OwnerPathId id) {
    const NameId type = tree_.paths[id].main_type();
    return type != kNoName && tree_.types[type].container.family == Family::Delegate && !entries.empty() &&
           std::abs(change_of(ends_of(tree_.paths[id], &Measure::direct_objects))) * 2 > std::abs(change_of(entries));
  };
  std::vector<OwnerPathId> level = {accumulation};
  for (int depth = 0; depth <= kFarthestType; ++depth) {
    std::ranges::stable_sort(level, std::greater(), [&](OwnerPathId path) { return weight(path); });
    std::vector<OwnerPathId> next;
    for (const OwnerPathId id : level) {
      const OwnerPath& path = tree_.paths[id];
      const NameId type = path.main_type();
      const bool changed = multiplied_share(ends_of(path, &Measure::direct_objects)) > 0;
      if (type != kNoName && tree_.types[type].in_application && changed) return id;
      std::ranges::copy_if(path.children, std::back_inserter(next), [&](OwnerPathId child) {
        const bool matters = weight(child) * kMinorBranchOneIn > weight(accumulation) || is_callback(child) ||
                             (is_callback(id) && weight(child) * kMinorBranchOneIn > weight(id));
        return blame_.blamed[child] == blame_.blamed[accumulation] && matters;
      });
    }
    level = std::move(next);
  }
  return kTopPath;
}

void GrowthRootBuilder::add_path(GrowthRoot& root, OwnerPathId accumulation) const {
  OwnerPathId end = path_of_application_type(accumulation);
  if (end == kTopPath) {
    end = accumulation;
    for (OwnerPathId child = heaviest_child(end); child != kTopPath && tree_.step_of(child).kind == StepKind::Content;
         child = heaviest_child(end)) {
      end = child;
    }
  }
  NameId nearest = kNoName;
  for (const OwnerPathId path : tree_.lineage(end)) {
    const OwnerStep& step = tree_.step_of(path);
    root.path.push_back(step);
    if (step.kind == StepKind::Root && step.holder != kNoName && path != end)
      root.path.push_back(type_step(tree_.types[step.holder].source_name));
    if (const StepId chain = tree_.paths[path].chain_step; chain != 0)
      root.path.emplace_back(tree_.steps[chain]).repeats = true;
    const NameId type = tree_.paths[path].main_type();
    if (type != kNoName && tree_.types[type].in_application) nearest = type;
  }
  if (const NameId type = tree_.paths[end].main_type(); type != kNoName)
    root.path.push_back(type_step(tree_.types[type].source_name));
  if (nearest == kNoName) return;
  const NamedType& type = tree_.types[nearest];
  const auto change = std::ranges::find(root.types, type.source_name, &TypeChange::source_name);
  root.application_type = change != root.types.end() ? *change : TypeChange{type.name, type.source_name};
}

/// Returns the types that pile up along with the entries.
std::vector<NameId> GrowthRootBuilder::add_types(GrowthRoot& root, OwnerPathId blamed) const {
  std::map<NameId, TypeChange> by_identity;
  for (const OwnerPathId member : members_[blamed]) {
    for (const TypeShare& share : tree_.paths[member].types) {
      const NamedType& type = tree_.types[share.type];
      TypeChange& change = by_identity[type.identity];
      if (change.name.empty() || share.count[1] > 0) change.name = type.name;
      change.source_name = type.source_name;
      change.objects += change_of(share.count);
      change.bytes += change_of(share.bytes);
    }
  }
  std::vector<NameId> numerous;
  const int64_t enough =
      root.entries.empty() ? 1 : std::max<int64_t>(std::abs(change_of(root.entries)) / kEntriesPerNumerousObject, 1);
  for (auto& [identity, change] : by_identity) {
    if (std::abs(change.objects) >= enough) numerous.push_back(identity);
    if (change.objects != 0 || change.bytes != 0) root.types.push_back(std::move(change));
  }
  std::ranges::sort(root.types, {}, [](const TypeChange& change) {
    return std::pair(-std::abs(change.bytes), std::string_view(change.name));
  });
  return numerous;
}

/// Folded objects that were assigned on too few references may belong to another root, or another root's to this one.
Bytes GrowthRootBuilder::error_of(const GrowthRoot& root, OwnerPathId blamed) const {
  // Scaling by type says nothing about which owner the objects that were left out had.
  if (tree_.scaled) return std::max(root.bytes.front(), root.bytes.back());
  std::set<OwnerPathId> concerned(members_[blamed].begin(), members_[blamed].end());
  for (const OwnerPathId member : members_[blamed]) {
    for (const SharedReferences& shared : tree_.paths[member].shared) concerned.insert(shared.owner);
  }
  for (const OwnerPathId above : tree_.lineage(blamed)) concerned.insert(above);
  double error = 0;
  for (const OwnerPathId path : concerned) {
    const BeforeAfter doubtful = ends_of(tree_.paths[path], &Measure::doubtful_objects);
    const BeforeAfter direct_objects = ends_of(tree_.paths[path], &Measure::direct_objects);
    for (size_t end = 0; end < 2; ++end) {
      if (doubtful[end] > 0)
        error += static_cast<double>(blame_.subtree_bytes[path][end]) * static_cast<double>(doubtful[end]) /
                 static_cast<double>(direct_objects[end]);
    }
  }
  return static_cast<Bytes>(std::ceil(error));
}

GrowthRoot GrowthRootBuilder::build(OwnerPathId blamed) const {
  const OwnerStep& step = tree_.step_of(blamed);
  const OwnerStep& start = tree_.root_of(blamed);
  const OwnerPathId accumulation = accumulation_point(blamed);
  GrowthRoot root{.field = step.field,
                  .in_application = step.in_application,
                  .root_kind = start.root_kind,
                  .tier = start.tier,
                  .bytes = Series(tree_.heap_count),
                  .objects = Series(tree_.heap_count),
                  .entries = entries_of(accumulation),
                  .blamed = blamed};
  for (const OwnerPathId member : members_[blamed]) {
    for (size_t heap = 0; heap < tree_.heap_count; ++heap) {
      root.bytes[heap] += tree_.paths[member].measures[heap].bytes;
      root.objects[heap] += tree_.paths[member].measures[heap].objects;
    }
  }
  if (tree_.sampled) root.error_bytes = error_of(root, blamed);
  root.shape = &recognise_shape(tree_, blamed, accumulation, add_types(root, blamed));
  const bool entries_unrelated =
      !root.entries.empty() && change_of(root.entries) == 0 && change_of(root.objects) > kManyObjectsBesideEntries;
  if (entries_unrelated && !root.shape->is_look_alike()) root.shape = &shapes::kObjects;
  if (entries_unrelated || root.shape->entry.empty()) root.entries.clear();
  if (tree_.paths[accumulation].has_entries) root.containers = tree_.paths[accumulation].measures.back().direct_objects;
  root.trend = trend_of(root.bytes, root.entries);
  if (!root.shape->is_look_alike() && is_turnover(tree_, blame_, members_[blamed], root)) {
    root.shape = &shapes::kTurnover;
    root.entries.clear();
  }
  add_path(root, accumulation);
  root.name = names_.of_root(root, accumulation);

  if (const auto owners = blame_.owners.find(blamed); owners != blame_.owners.end()) {
    for (const OwnerPathId path : owners->second) {
      Owner owner{names_.of_path(path), tree_.steps_to(path)};
      const bool is_itself = step.is_attached() && tree_.step_of(path).field == step.field;
      if (!is_itself && std::ranges::count(root.owners, owner.name, &Owner::name) == 0)
        root.owners.push_back(std::move(owner));
    }
  }
  return root;
}

}  // namespace heaproot
