#include "heapgraph/diff/accumulation.h"

#include "heapgraph/diff/blame.h"

namespace heaproot {
namespace {

/// The way down to where things pile up follows a child only if it has at least half of the change.
constexpr uint64_t kMainChildOneIn = 2;

Series series_of(const OwnerPath& path, uint64_t Measure::* member) {
  Series series;
  for (const Measure& measure : path.measures) series.push_back(measure.*member);
  return series;
}

/// A chain of objects of many subclasses goes on in the paths of the fields that they inherit.
Series objects_with_rest_of_chain(const OwnershipTree& tree, const OwnerPath& path) {
  Series objects = series_of(path, &Measure::direct_objects);
  for (const OwnerPathId child : path.children) {
    const std::string& declarer = tree.step_of(child).field.declaring_type;
    const auto links_by_it = [&](StepId chain) {
      return chain != 0 && tree.steps[chain].field.declaring_type == declarer;
    };
    if (declarer.empty() || !links_by_it(path.chain_step) || !links_by_it(tree.paths[child].chain_step)) continue;
    std::ranges::transform(objects, series_of(tree.paths[child], &Measure::direct_objects), objects.begin(),
                           std::plus());
  }
  return objects;
}

}  // namespace

Series AccumulationFinder::entries_of(OwnerPathId id) const {
  const OwnerPath& path = tree_.paths[id];
  if (path.has_entries) return series_of(path, &Measure::entries);
  // The objects are themselves the entries of a chain, a weak table, or a root with many targets.
  if (multiplied_share(ends_of(path, &Measure::direct_objects)) > 0) return objects_with_rest_of_chain(tree_, path);
  const NameId type = path.main_type();
  const OwnerPathId elements = heaviest_child(id);
  if (type == kNoName || elements == kTopPath) return {};
  // An array, or a container that does not say how many entries it has.
  const Family family = tree_.types[type].container.family;
  const bool is_uncounted = (family == Family::Channel || known_family(family).is_building_block) &&
                            tree_.step_of(elements).kind == StepKind::Content;
  if (family != Family::Array && !is_uncounted) return {};
  // Where each slot starts a chain, as in a hash table, the entries are the links.
  const OwnerPath& held = tree_.paths[elements];
  return series_of(held, held.chain_step == 0 ? &Measure::references : &Measure::direct_objects);
}

OwnerPathId AccumulationFinder::heaviest_child(OwnerPathId path) const {
  OwnerPathId heaviest = kTopPath;
  for (const OwnerPathId child : tree_.paths[path].children) {
    if (blamed_[child] != blamed_[path] || weight(child) == 0) continue;
    if (heaviest == kTopPath || weight(child) > weight(heaviest)) heaviest = child;
  }
  return heaviest;
}

/// The first container on the way down whose entries multiplied.
OwnerPathId AccumulationFinder::point_beneath(OwnerPathId blamed) const {
  OwnerPathId first_container = kTopPath;
  for (OwnerPathId path = blamed;;) {
    const Series entries = entries_of(path);
    if (!entries.empty()) {
      if (explains({entries.front(), entries.back()}, subtree_bytes_[path])) return path;
      if (first_container == kTopPath) first_container = path;
    }
    const OwnerPathId child = heaviest_child(path);
    if (child == kTopPath || weight(child) * kMainChildOneIn < weight(path))
      return first_container != kTopPath ? first_container : path;
    path = child;
  }
}

}  // namespace heaproot
