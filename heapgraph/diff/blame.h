// Decides which field is blamed for the change of each owner path.
//
// Going down from a root, a field answers for itself unless its change is explained from above: if there are eleven
// times as many sessions, then there are eleven times as many of their buffers, and the collection of sessions is to
// blame. So blame settles on the deepest field whose holders did not multiply. docs/blame.md works through an example.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {

struct Blame {
  /// For each owner path, the one that ends in the field that is blamed for it. That may be the path itself.
  std::vector<OwnerPathId> blamed;
  std::vector<BeforeAfter> subtree_bytes;
  /// For a blamed path, others that keep the same objects alive.
  std::map<OwnerPathId, std::set<OwnerPathId>> owners;
};

Blame assign_blame(const OwnershipTree& tree);

/// The share of the larger count that is the change, from 0 to 1. One object coming or going is no multiplication.
double multiplied_share(BeforeAfter count);

/// Whether that change of a count accounts for most of this change of bytes.
bool explains(BeforeAfter count, BeforeAfter bytes);

}  // namespace heaproot
