#include "heapgraph/ownership/ownership_tree.h"

#include <algorithm>
#include <ranges>

namespace heaproot {

Measure& Measure::operator+=(const Measure& other) {
  bytes += other.bytes;
  objects += other.objects;
  references += other.references;
  heads += other.heads;
  entries += other.entries;
  doubtful_heads += other.doubtful_heads;
  return *this;
}

TypeShare& Place::share_of(NameId type) {
  const auto found = std::ranges::lower_bound(types, type, {}, &TypeShare::type);
  return found != types.end() && found->type == type ? *found : *types.insert(found, {type});
}

void Place::add_shared(PlaceId owner, Pair count) {
  auto found = std::ranges::lower_bound(shared, owner, {}, &SharedReferences::owner);
  if (found == shared.end() || found->owner != owner) found = shared.insert(found, {owner});
  found->count[0] += count[0];
  found->count[1] += count[1];
}

std::vector<PlaceId> OwnershipTree::lineage(PlaceId place) const {
  std::vector<PlaceId> found;
  for (; place != kTopPlace; place = places[place].parent) found.push_back(place);
  std::ranges::reverse(found);
  return found;
}

std::vector<std::string> OwnershipTree::path_of(PlaceId place) const {
  std::vector<std::string> path;
  for (const PlaceId step : lineage(place)) path.push_back(step_of(step).label);
  return path;
}

std::vector<PlaceId> OwnershipTree::subtree(PlaceId place) const {
  std::vector<PlaceId> found = {place};
  for (size_t done = 0; done < found.size(); ++done) {
    const std::vector<PlaceId>& children = places[found[done]].children;
    found.insert(found.end(), children.begin(), children.end());
  }
  return found;
}

std::vector<PlaceId> OwnershipTree::held_through(size_t end) const {
  const std::vector<PlaceId> order = subtree(kTopPlace);
  std::vector<PlaceId> highest(places.size());
  std::vector<uint32_t> depths(places.size());
  for (const PlaceId place : order) {
    highest[place] = place;
    depths[place] = depths[places[place].parent] + 1;
  }
  const auto raise = [&](PlaceId place, PlaceId above) {
    if (depths[above] < depths[highest[place]]) highest[place] = above;
  };
  for (const PlaceId place : std::views::reverse(order)) {
    for (const SharedReferences& shared : places[place].shared) {
      // Each of many objects is pointed back at, as against one service that all of them point at.
      const uint64_t owners = places[shared.owner].measures[end * (heap_count - 1)].heads;
      if (owners > 1 && shared.count[end] * 2 >= owners && is_within(place, shared.owner)) raise(place, shared.owner);
    }
    raise(places[place].parent, highest[place]);
  }
  for (const PlaceId place : order) highest[place] = highest[highest[place]];
  return highest;
}

bool OwnershipTree::is_within(PlaceId place, PlaceId ancestor) const {
  while (place != ancestor && place != kTopPlace) place = places[place].parent;
  return place == ancestor;
}

}  // namespace heaproot
