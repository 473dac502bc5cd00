// The bytes filed in and beneath each place, in the first and the last heap.
#pragma once

#include <ranges>
#include <vector>

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

inline int64_t change_of(Pair pair) { return static_cast<int64_t>(pair[1] - pair[0]); }

/// One member of a place's first and last Measure.
inline Pair ends_of(const Place& place, uint64_t Measure::* member) {
  return {place.measures.front().*member, place.measures.back().*member};
}

/// By PlaceId.
inline std::vector<Pair> subtree_sizes(const OwnershipTree& tree) {
  std::vector<Pair> sizes(tree.places.size());
  const std::vector<PlaceId> order = tree.subtree(kTopPlace);
  for (const PlaceId place : std::views::reverse(order)) {
    const Pair own = ends_of(tree.places[place], &Measure::bytes);
    for (size_t end = 0; end < 2; ++end) {
      sizes[place][end] += own[end];
      if (place != kTopPlace) sizes[tree.places[place].parent][end] += sizes[place][end];
    }
  }
  return sizes;
}

}  // namespace heaproot
