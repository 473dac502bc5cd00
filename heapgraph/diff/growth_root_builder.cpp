#include "heapgraph/diff/growth_root_builder.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "heapgraph/diff/bounded_growth.h"
#include "heapgraph/diff/shape_recognition.h"
#include "heapgraph/diff/signature.h"

namespace heaproot {
namespace {

/// How many steps beneath a container to look for a type of the application. Farther ones say little about an entry.
constexpr int kFarthestType = 6;
/// A branch with under a twentieth of the change is not where to look for that type.
constexpr uint64_t kMinorBranchOneIn = 20;
/// A type counts as piling up if it gained one object for every hundred entries, so that one-offs do not.
constexpr int64_t kEntriesPerNumerousObject = 100;
/// If a container kept its entries while this many objects came, the growth is not in the container.
constexpr int64_t kManyObjectsBesideEntries = 100;

/// A library may spread one leak over a dozen maps, as EF Core does.
constexpr size_t kMostSourcesKept = 32;
/// A fixed array may be so large that filling it is a leak in all but name. Buffers of logs and traces take a few MB.
constexpr Bytes kLargestHarmlessBuffer = 32'000'000;

}  // namespace

GrowthRootBuilder::GrowthRootBuilder(const OwnershipTree& tree, const Blame& blame)
    : tree_(tree),
      blame_(blame),
      finder_(tree, blame.blamed, blame.subtree_bytes),
      names_(tree, blame),
      members_(tree.paths.size()),
      references_from_other_roots_(tree.sampled ? tree.paths.size() : 0) {
  for (const OwnerPathId path : tree.subtree(kTopPath)) {
    members_[blame.blamed[path]].push_back(path);
    if (!tree.sampled) continue;
    for (const SharedReferences& shared : tree.paths[path].shared) {
      for (size_t end = 0; end < 2 && blame.blamed[shared.owner] != blame.blamed[path]; ++end)
        references_from_other_roots_[shared.owner][end] += shared.count[end];
    }
  }
}

/// The nearest path at or beneath `accumulation` that holds a fair part of the change in a type of the application.
/// If most entries have a callback, its target counts however small it is, since it tells which code added them.
OwnerPathId GrowthRootBuilder::path_of_application_type(OwnerPathId accumulation) const {
  const Series entries = finder_.entries_of(accumulation);
  const auto is_callback = [&](OwnerPathId id) {
    const NameId type = tree_.paths[id].main_type();
    return type != kNoName && tree_.types[type].container.family == Family::Delegate && !entries.empty() &&
           std::abs(change_of(ends_of(tree_.paths[id], &Measure::direct_objects))) * 2 > std::abs(change_of(entries));
  };
  std::vector<OwnerPathId> level = {accumulation};
  for (int depth = 0; depth <= kFarthestType; ++depth) {
    std::ranges::stable_sort(level, std::greater(), [&](OwnerPathId path) { return finder_.weight(path); });
    std::vector<OwnerPathId> next;
    for (const OwnerPathId id : level) {
      const OwnerPath& path = tree_.paths[id];
      const NameId type = path.main_type();
      const BeforeAfter count = ends_of(path, &Measure::direct_objects);
      const bool changed =
          multiplied_share(count) > 0 &&
          (entries.empty() || std::abs(change_of(count)) * kEntriesPerNumerousObject > std::abs(change_of(entries)));
      if (type != kNoName && tree_.types[type].in_application && changed) return id;
      std::ranges::copy_if(path.children, std::back_inserter(next), [&](OwnerPathId child) {
        const bool matters = finder_.weight(child) * kMinorBranchOneIn > finder_.weight(accumulation) ||
                             is_callback(child) ||
                             (is_callback(id) && finder_.weight(child) * kMinorBranchOneIn > finder_.weight(id));
        return blame_.blamed[child] == blame_.blamed[accumulation] && matters;
      });
    }
    level = std::move(next);
  }
  return kTopPath;
}

/// The application's type beneath `accumulation`, or else the innermost content.
OwnerPathId GrowthRootBuilder::end_of_path(OwnerPathId accumulation) const {
  if (const OwnerPathId own = path_of_application_type(accumulation); own != kTopPath) return own;
  OwnerPathId end = accumulation;
  for (OwnerPathId child = finder_.heaviest_child(end);
       child != kTopPath && tree_.step_of(child).kind == StepKind::Content; child = finder_.heaviest_child(end))
    end = child;
  return end;
}

void GrowthRootBuilder::add_path(GrowthRoot& root, const Holder& holder, OwnerPathId accumulation) const {
  const OwnerPathId end = end_of_path(accumulation);
  std::vector<OwnerPathId> lineage = tree_.lineage(end);
  // The path leads through the application's field, even if the library's object was assigned to another.
  if (const auto object = holder.owner ? std::ranges::find(lineage, holder.owner->referred) : lineage.end();
      object != lineage.end()) {
    const std::vector<OwnerPathId> above = tree_.lineage(holder.owner->referrer);
    lineage.insert(lineage.erase(lineage.begin(), std::next(object)), above.begin(), above.end());
  }
  NameId nearest = kNoName;
  for (const OwnerPathId path : lineage) {
    const OwnerStep& step = tree_.step_of(path);
    tree_.append_step(path, root.path);
    if (step.kind == StepKind::Root && !step.is_service() && step.holder != kNoName && path != end)
      root.path.push_back(type_step(tree_.types[step.holder].source_name));
    if (const StepId chain = tree_.paths[path].chain_step; chain != 0)
      root.path.emplace_back(tree_.steps[chain]).repeats = true;
    const NameId type = tree_.paths[path].main_type();
    if (type != kNoName && tree_.types[type].in_application) nearest = type;
  }
  if (const NameId type = tree_.paths[end].main_type(); type != kNoName && !tree_.step_of(end).is_service())
    root.path.push_back(type_step(tree_.types[type].source_name));
  root.root_kind = root.path.front().root_kind;
  // A stack may be all that reaches the owner, while the library keeps its container alive by itself.
  root.tier = std::min(root.path.front().tier, tree_.root_of(holder.source).tier);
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
      change.native += change_of(share.native);
    }
  }
  std::vector<NameId> numerous;
  const int64_t enough =
      root.entries.empty() ? 1 : std::max<int64_t>(std::abs(change_of(root.entries)) / kEntriesPerNumerousObject, 1);
  for (auto& [identity, change] : by_identity) {
    if (std::abs(change.objects) >= enough) numerous.push_back(identity);
    if (change.objects != 0 || change.bytes != 0 || change.native != 0) root.types.push_back(std::move(change));
  }
  std::ranges::sort(root.types, {}, [](const TypeChange& change) {
    return std::pair(-std::abs(change.bytes + change.native), std::string_view(change.name));
  });
  return numerous;
}

/// Folded objects that were assigned on too few references may belong to another root, or another root's to this one.
Bytes GrowthRootBuilder::error_of(const GrowthRoot& root, OwnerPathId blamed) const {
  // Scaling by type says nothing about which owner the objects that were left out had.
  if (tree_.scaled) return std::max(root.bytes.front(), root.bytes.back());
  // For each path, how many references lead to its objects from the other side of the root's border.
  std::map<OwnerPathId, BeforeAfter> crossing;
  for (const OwnerPathId member : members_[blamed]) {
    crossing[member] = references_from_other_roots_[member];
    for (const SharedReferences& shared : tree_.paths[member].shared) {
      if (blame_.blamed[shared.owner] == blamed) continue;
      for (size_t end = 0; end < 2; ++end) crossing[shared.owner][end] += shared.count[end];
    }
  }
  for (const OwnerPathId above : tree_.lineage(blamed)) crossing[above] = {UINT64_MAX, UINT64_MAX};

  double error = 0;
  for (const auto& [path, references] : crossing) {
    const BeforeAfter doubtful = ends_of(tree_.paths[path], &Measure::doubtful_objects);
    const BeforeAfter direct_objects = ends_of(tree_.paths[path], &Measure::direct_objects);
    for (size_t end = 0; end < 2; ++end) {
      if (doubtful[end] > 0)
        error += static_cast<double>(blame_.subtree_bytes[path][end]) *
                 static_cast<double>(std::min(doubtful[end], references[end])) /
                 static_cast<double>(direct_objects[end]);
    }
  }
  return static_cast<Bytes>(std::ceil(error));
}

/// Empty if there are none.
Series GrowthRootBuilder::objects_of_type(std::string_view pattern, OwnerPathId blamed) const {
  Series objects;
  for (const OwnerPathId member : members_[blamed]) {
    const OwnerPath& path = tree_.paths[member];
    const NameId type = path.main_type();
    if (type == kNoName || !matches_name(pattern, tree_.types[type].source_name)) continue;
    objects.resize(tree_.heap_count);
    for (size_t heap = 0; heap < tree_.heap_count; ++heap) objects[heap] += path.measures[heap].direct_objects;
  }
  return objects;
}

void GrowthRootBuilder::add_shape(GrowthRoot& root, const Holder& holder, OwnerPathId accumulation) const {
  const std::vector<NameId> numerous = add_types(root, root.blamed);
  root.is_known_holder = holder.known != nullptr;
  root.shape =
      root.is_known_holder ? &holder.known->shape : &recognise_shape(tree_, holder.source, accumulation, numerous);
  if (root.is_known_holder && !holder.known->entry_type.empty())
    root.entries = objects_of_type(holder.known->entry_type, root.blamed);
  const bool entries_unrelated =
      !root.entries.empty() && change_of(root.entries) == 0 && change_of(root.objects) > kManyObjectsBesideEntries;
  if (entries_unrelated && !root.shape->is_look_alike() && !root.is_known_holder) root.shape = &shapes::kObjects;
  if (entries_unrelated || root.shape->entry.empty()) root.entries.clear();
  root.trend = trend_of(root.weight(), root.entries);
  if (root.shape->is_look_alike() || root.growth_since_restart) return;
  if (is_turnover(tree_, blame_, members_[root.blamed], root)) {
    root.shape = &shapes::kTurnover;
    root.entries.clear();
  } else if (root.shape == &shapes::kArray) {
    root.capacity = fixed_capacity_of(tree_, blame_, accumulation, root);
    if (root.capacity && root.capacity->bytes_when_full <= kLargestHarmlessBuffer) root.shape = &shapes::kFixedBuffer;
    // To the application, the array inside a library's collection is that collection.
    if (!root.capacity && !root.container.empty()) root.shape = &shapes::kCollection;
  }
}

GrowthRoot GrowthRootBuilder::build(OwnerPathId blamed) const {
  const OwnerStep& step = tree_.step_of(blamed);
  const auto known = blame_.holders.find(blamed);
  const Holder holder = known != blame_.holders.end() ? known->second : Holder{blamed};
  const OwnerPathId accumulation = finder_.point_beneath(holder.source);
  GrowthRoot root{.field = step.field,
                  .in_application = step.in_application && !step.field.empty(),
                  .bytes = Series(tree_.heap_count),
                  .objects = Series(tree_.heap_count),
                  .native = Series(tree_.knows_native ? tree_.heap_count : 0),
                  .entries = finder_.entries_of(accumulation),
                  .blamed = blamed,
                  .accumulation = accumulation};
  if (holder.source != blamed) root.container = tree_.step_of(holder.source).field;
  for (const OwnerPathId member : members_[blamed]) {
    for (size_t heap = 0; heap < tree_.heap_count; ++heap) {
      root.bytes[heap] += tree_.paths[member].measures[heap].bytes;
      root.objects[heap] += tree_.paths[member].measures[heap].objects;
      if (tree_.knows_native) root.native[heap] += tree_.paths[member].measures[heap].native;
    }
  }
  std::ranges::copy_if(members_[blamed], std::back_inserter(root.sources), [&](OwnerPathId member) {
    return blame_.locally_blamed[member] == member && finder_.weight(member) > 0;
  });
  std::ranges::stable_sort(root.sources, std::greater(), [&](OwnerPathId source) { return finder_.weight(source); });
  root.sources.resize(std::min(root.sources.size(), kMostSourcesKept));
  if (const auto since = blame_.restarted.find(blamed); since != blame_.restarted.end())
    root.growth_since_restart = since->second;
  if (tree_.sampled) root.error_bytes = error_of(root, blamed);
  if (tree_.paths[accumulation].has_entries) root.containers = tree_.paths[accumulation].measures.back().direct_objects;
  add_shape(root, holder, accumulation);
  root.fills_native_cache = is_filling_native_cache(tree_, members_[blamed], root);
  add_path(root, holder, accumulation);
  root.name = names_.of_root(root, holder);
  root.signature = signature_of(names_.identity_of(root, holder));

  if (const auto owners = blame_.owners.find(blamed); owners != blame_.owners.end()) {
    std::set<std::string> named;
    for (const OwnerPathId path : owners->second) {
      Owner owner{names_.of_path(path), tree_.steps_to(path), path};
      const bool is_itself = step.is_attached() && tree_.step_of(path).field == step.field;
      if (!is_itself && named.insert(owner.name).second) root.owners.push_back(std::move(owner));
    }
  }
  return root;
}

}  // namespace heaproot
