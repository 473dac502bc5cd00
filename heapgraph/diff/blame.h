// Charges each place's change to one field, its "anchor".
//
// Going down from a root, a field answers for itself unless its change is explained from above: if there are eleven
// times as many sessions, then there are eleven times as many of their buffers, and the collection of sessions is to
// blame. So blame settles on the deepest field whose holders did not multiply.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {

struct Blame {
  /// By PlaceId. An anchor is its own.
  std::vector<PlaceId> anchors;
  std::vector<Pair> subtree_bytes;
  /// For an anchor, other places that keep the same objects alive.
  std::map<PlaceId, std::set<PlaceId>> owners;
};

Blame assign_blame(const OwnershipTree& tree);

/// The share of the larger count that is the change, from 0 to 1. One object coming or going is no multiplication.
double multiplied_share(Pair count);

/// Whether that change of a count accounts for most of this change of bytes.
bool explains(Pair count, Pair bytes);

}  // namespace heaproot
