#include "heapgraph/diff/growth_root_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace heaproot {
namespace {

constexpr Bytes kSizeable = 16 * kKiB;
/// How far beneath a container to look for a type of the application.
constexpr int kFarthestType = 6;

Series series_of(const Place& place, uint64_t Measure::* member) {
  Series series;
  for (const Measure& measure : place.measures) series.push_back(measure.*member);
  return series;
}

}  // namespace

GrowthRootBuilder::GrowthRootBuilder(const OwnershipTree& tree, const Blame& blame)
    : tree_(tree), blame_(blame), members_(tree.places.size()) {
  for (const PlaceId place : tree.subtree(kTopPlace)) {
    members_[blame.anchors[place]].push_back(place);
    const Pair bytes = blame.subtree_bytes[place];
    const bool sizeable = blame.anchors[place] == place && std::max(bytes[0], bytes[1]) >= kSizeable;
    if (sizeable && tree.step_of(place).kind != StepKind::Attached && !tree.step_of(place).field.empty())
      sizeable_[tree.step_of(place).field].push_back(place);
  }
}

uint64_t GrowthRootBuilder::weight(PlaceId place) const { return std::abs(change_of(blame_.subtree_bytes[place])); }

std::string GrowthRootBuilder::name_of(PlaceId anchor) const {
  const Step& step = tree_.step_of(anchor);
  if (step.field.empty()) {
    return step.holder == kNoName ? step.label
                                  : fmt::format("{} to {}", step.label, tree_.types[step.holder].source_name);
  }
  const auto twins = sizeable_.find(step.field);
  if (step.kind == StepKind::Attached || twins == sizeable_.end() || twins->second == std::vector{anchor})
    return step.field;
  // The nearest field above that no namesake has on its path tells this one apart.
  const std::vector<PlaceId> lineage = tree_.lineage(anchor);
  for (auto above = std::next(lineage.rbegin()); above != lineage.rend(); ++above) {
    const std::string& field = tree_.step_of(*above).field;
    const auto has_it_too = [&](PlaceId twin) {
      return twin != anchor && std::ranges::count(tree_.lineage(twin), field,
                                                  [&](PlaceId place) { return tree_.step_of(place).field; }) > 0;
    };
    if (!field.empty() && std::ranges::none_of(twins->second, has_it_too))
      return fmt::format("{} in {}", step.field, field);
  }
  return step.field;
}

Series GrowthRootBuilder::entries_of(PlaceId id) const {
  const Place& place = tree_.places[id];
  if (place.has_entries) return series_of(place, &Measure::entries);
  // The objects are themselves the entries of a chain, a weak table, or a root with many targets.
  if (multiplied_share(ends_of(place, &Measure::heads)) > 0) return series_of(place, &Measure::heads);
  const NameId type = main_type(place);
  const PlaceId elements = heaviest_child(id);
  if (type == kNoName || tree_.types[type].idiom.family != Family::Array || elements == kTopPlace) return {};
  return series_of(tree_.places[elements], &Measure::references);
}

/// Of those that share the place's anchor. The top if there is none.
PlaceId GrowthRootBuilder::heaviest_child(PlaceId place) const {
  PlaceId heaviest = kTopPlace;
  for (const PlaceId child : tree_.places[place].children) {
    if (blame_.anchors[child] != blame_.anchors[place] || weight(child) == 0) continue;
    if (heaviest == kTopPlace || weight(child) > weight(heaviest)) heaviest = child;
  }
  return heaviest;
}

/// The first container on the way down whose entries multiplied: in a dictionary of lists that may be the lists.
PlaceId GrowthRootBuilder::gathering_place(PlaceId anchor) const {
  PlaceId first_container = kTopPlace;
  for (PlaceId place = anchor;;) {
    const Series entries = entries_of(place);
    if (!entries.empty()) {
      if (explains({entries.front(), entries.back()}, blame_.subtree_bytes[place])) return place;
      if (first_container == kTopPlace) first_container = place;
    }
    const PlaceId child = heaviest_child(place);
    if (child == kTopPlace || weight(child) * 2 < weight(place))
      return first_container != kTopPlace ? first_container : place;
    place = child;
  }
}

/// The nearest place at or beneath `gathering` that holds a fair part of the change in a type of the application.
/// The target of a callback that most entries have says whose they are, however little it weighs.
PlaceId GrowthRootBuilder::place_of_application_type(PlaceId gathering) const {
  const Series entries = entries_of(gathering);
  const auto is_callback = [&](PlaceId id) {
    const NameId type = main_type(tree_.places[id]);
    return type != kNoName && tree_.types[type].idiom.family == Family::Delegate && !entries.empty() &&
           std::abs(change_of(ends_of(tree_.places[id], &Measure::heads))) * 2 > std::abs(change_of(entries));
  };
  std::vector<PlaceId> level = {gathering};
  for (int depth = 0; depth <= kFarthestType; ++depth) {
    std::ranges::stable_sort(level, std::greater(), [&](PlaceId place) { return weight(place); });
    std::vector<PlaceId> next;
    for (const PlaceId id : level) {
      const Place& place = tree_.places[id];
      const NameId type = main_type(place);
      const bool changed = multiplied_share(ends_of(place, &Measure::heads)) > 0;
      if (type != kNoName && tree_.types[type].in_application && changed) return id;
      std::ranges::copy_if(place.children, std::back_inserter(next), [&](PlaceId child) {
        const bool matters = weight(child) * 20 > weight(gathering) || is_callback(child) ||
                             (is_callback(id) && weight(child) * 20 > weight(id));
        return blame_.anchors[child] == blame_.anchors[gathering] && matters;
      });
    }
    level = std::move(next);
  }
  return kTopPlace;
}

void GrowthRootBuilder::add_path(GrowthRoot& root, PlaceId gathering) const {
  PlaceId end = place_of_application_type(gathering);
  if (end == kTopPlace) {
    end = gathering;
    for (PlaceId child = heaviest_child(end); child != kTopPlace && tree_.step_of(child).kind == StepKind::Payload;
         child = heaviest_child(end)) {
      end = child;
    }
  }
  NameId nearest = kNoName;
  for (const PlaceId place : tree_.lineage(end)) {
    const Step& step = tree_.step_of(place);
    root.path.push_back(step.label);
    if (step.kind == StepKind::Root && step.holder != kNoName && place != end)
      root.path.push_back(tree_.types[step.holder].source_name);
    if (const StepId chain = tree_.places[place].chain_step; chain != 0)
      root.path.push_back(tree_.steps[chain].label + " (repeated)");
    const NameId type = main_type(tree_.places[place]);
    if (type != kNoName && tree_.types[type].in_application) nearest = type;
  }
  if (const NameId type = main_type(tree_.places[end]); type != kNoName)
    root.path.push_back(tree_.types[type].source_name);
  if (nearest == kNoName) return;
  const NamedType& type = tree_.types[nearest];
  const auto change = std::ranges::find(root.types, type.source_name, &TypeChange::source_name);
  root.application_type = change != root.types.end() ? *change : TypeChange{type.name, type.source_name};
}

/// Returns the types that changed in number by at least a good part of what the entries did.
std::vector<NameId> GrowthRootBuilder::add_types(GrowthRoot& root, PlaceId anchor) const {
  std::map<NameId, TypeChange> by_identity;
  for (const PlaceId member : members_[anchor]) {
    for (const TypeShare& share : tree_.places[member].types) {
      const NamedType& type = tree_.types[share.type];
      TypeChange& change = by_identity[type.identity];
      if (change.name.empty() || share.count[1] > 0) change.name = type.name;
      change.source_name = type.source_name;
      change.objects += change_of(share.count);
      change.bytes += change_of(share.bytes);
    }
  }
  std::vector<NameId> numerous;
  const int64_t enough = root.entries.empty() ? 1 : std::max<int64_t>(std::abs(change_of(root.entries)) / 100, 1);
  for (auto& [identity, change] : by_identity) {
    if (std::abs(change.objects) >= enough) numerous.push_back(identity);
    if (change.objects != 0 || change.bytes != 0) root.types.push_back(std::move(change));
  }
  std::ranges::sort(root.types, {}, [](const TypeChange& change) {
    return std::pair(-std::abs(change.bytes), std::string_view(change.name));
  });
  return numerous;
}

/// Whether the change is no more than what replacing many entries with others of varying size would cause by chance.
bool GrowthRootBuilder::is_turnover(const GrowthRoot& root, PlaceId anchor) const {
  constexpr double kFewest = 20;
  constexpr double kDeviations = 3.5;
  constexpr double kLargestShare = 0.15;
  // Beyond this spread a few entries outweigh the rest, and one of those may be the leak.
  constexpr double kWidestSpread = 1.5;
  if (root.trend == Trend::Steady && root.bytes.size() > 3) return false;
  return std::ranges::any_of(members_[anchor], [&](PlaceId id) {
    const Place& place = tree_.places[id];
    const auto count = static_cast<double>(place.measures.front().heads);
    if (count < kFewest || multiplied_share(ends_of(place, &Measure::heads)) > 0.01) return false;
    const TypeShare& share =
        *std::ranges::max_element(place.types, {}, [](const TypeShare& type) { return type.bytes[0]; });
    std::array<double, 2> spread{};
    for (size_t end = 0; end < 2; ++end) {
      const auto bytes = static_cast<double>(share.bytes[end]);
      spread[end] =
          bytes == 0
              ? 0
              : std::sqrt(std::max(
                    share.squared_sizes[end] * static_cast<double>(share.count[end]) / (bytes * bytes) - 1, 0.0));
    }
    const double chance = std::min(kDeviations * std::min(spread[0], spread[1]) * std::sqrt(2 / count), kLargestShare);
    return std::max(spread[0], spread[1]) <= kWidestSpread &&
           std::abs(static_cast<double>(change_of(root.bytes))) <=
               chance * static_cast<double>(blame_.subtree_bytes[id][0]);
  });
}

std::string GrowthRootBuilder::with_nearest_application(const GrowthRoot& root, PlaceId anchor) const {
  constexpr size_t kFarthestField = 3;
  const std::string& own = root.field.empty() ? root.name : root.field;
  // An AsyncLocal's value lies in a map beside its key, which is the object that the application's field holds.
  for (const PlaceId beside : tree_.places[tree_.places[anchor].parent].children) {
    for (const SharedReferences& key : tree_.places[beside].shared) {
      const Step& holder = tree_.step_of(key.owner);
      if (own.starts_with("System.Threading.AsyncLocalValueMap") && holder.in_application)
        return holder.field + " (AsyncLocal)";
    }
  }
  PlaceId above = tree_.places[anchor].parent;
  for (size_t distance = 0; distance < kFarthestField && above != kTopPlace;
       ++distance, above = tree_.places[above].parent) {
    if (tree_.step_of(above).in_application) return fmt::format("{} in {}", own, tree_.step_of(above).field);
  }
  return root.application_type ? fmt::format("{} ({})", own, root.application_type->source_name) : root.name;
}

/// Folded objects that were filed on too few references may belong to another root, or another root's to this one.
Bytes GrowthRootBuilder::error_of(const GrowthRoot& root, PlaceId anchor) const {
  // Scaling by type says nothing about which owner the objects that were left out had.
  if (tree_.scaled) return std::max(root.bytes.front(), root.bytes.back());
  std::set<PlaceId> concerned(members_[anchor].begin(), members_[anchor].end());
  for (const PlaceId member : members_[anchor]) {
    for (const SharedReferences& shared : tree_.places[member].shared) concerned.insert(shared.owner);
  }
  for (const PlaceId above : tree_.lineage(anchor)) concerned.insert(above);
  double error = 0;
  for (const PlaceId place : concerned) {
    const Pair doubtful = ends_of(tree_.places[place], &Measure::doubtful_heads);
    const Pair heads = ends_of(tree_.places[place], &Measure::heads);
    for (size_t end = 0; end < 2; ++end) {
      if (doubtful[end] > 0)
        error += static_cast<double>(blame_.subtree_bytes[place][end]) * static_cast<double>(doubtful[end]) /
                 static_cast<double>(heads[end]);
    }
  }
  return static_cast<Bytes>(std::ceil(error));
}

GrowthRoot GrowthRootBuilder::build(PlaceId anchor) const {
  const Step& step = tree_.step_of(anchor);
  const Step& start = tree_.step_of(tree_.lineage(anchor).front());
  const PlaceId gathering = gathering_place(anchor);
  GrowthRoot root{.name = name_of(anchor),
                  .field = step.field,
                  .in_application = step.in_application,
                  .root_kind = start.root_kind,
                  .tier = start.tier,
                  .bytes = Series(tree_.heap_count),
                  .objects = Series(tree_.heap_count),
                  .entries = entries_of(gathering),
                  .anchor = anchor};
  for (const PlaceId member : members_[anchor]) {
    for (size_t heap = 0; heap < tree_.heap_count; ++heap) {
      root.bytes[heap] += tree_.places[member].measures[heap].bytes;
      root.objects[heap] += tree_.places[member].measures[heap].objects;
    }
  }
  if (tree_.sampled) root.error_bytes = error_of(root, anchor);
  root.shape = &recognise_shape(tree_, anchor, gathering, add_types(root, anchor));
  // A container that stayed the same, around something else that grew, has nothing to say about it.
  const bool entries_unrelated = !root.entries.empty() && change_of(root.entries) == 0 && change_of(root.objects) > 100;
  if (entries_unrelated && !root.shape->look_alike) root.shape = &plain_objects_shape();
  if (entries_unrelated || root.shape->entry.empty()) root.entries.clear();
  if (tree_.places[gathering].has_entries) root.containers = tree_.places[gathering].measures.back().heads;
  // A collection that doubles its array has quiet steps in bytes while it still fills.
  const bool filling = !root.entries.empty() && trend_of(root.entries) == Trend::Steady;
  root.trend = filling ? Trend::Steady : trend_of(root.bytes);
  if (!root.shape->look_alike && is_turnover(root, anchor)) {
    root.shape = &turnover_shape();
    root.entries.clear();
  }
  add_path(root, gathering);
  const std::string& chain = tree_.steps[tree_.places[gathering].chain_step].field;
  if (gathering != anchor && step.in_application && tree_.steps[tree_.places[gathering].chain_step].in_application)
    root.name = fmt::format("{} in {}", chain, root.name);
  // The framework's field says how it is held, and the application's field or type says what to look for.
  if (!step.in_application && !root.shape->look_alike && (step.kind != StepKind::Root || step.holder == kNoName))
    root.name = with_nearest_application(root, anchor);

  if (const auto owners = blame_.owners.find(anchor); owners != blame_.owners.end()) {
    for (const PlaceId place : owners->second) {
      Owner owner{name_of(place), tree_.path_of(place)};
      const bool is_itself = step.kind == StepKind::Attached && tree_.step_of(place).field == step.field;
      if (!is_itself && std::ranges::count(root.owners, owner.name, &Owner::name) == 0)
        root.owners.push_back(std::move(owner));
    }
  }
  return root;
}

}  // namespace heaproot
