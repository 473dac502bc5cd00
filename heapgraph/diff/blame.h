// Decides which field is blamed for the change of each owner path.
//
// Going down from a root, a field answers for itself unless its change is explained from above: if there are eleven
// times as many sessions, then there are eleven times as many of their buffers, and the collection of sessions is to
// blame. So blame settles on the deepest field whose holders did not multiply. docs/blame.md works through an example.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "heapgraph/diff/field_owners.h"
#include "heapgraph/diff/subtree_sizes.h"
#include "heapgraph/framework/known_holders.h"

namespace heaproot {

/// Where the growth of a blamed field is kept.
struct Holder {
  /// The blamed path itself, or the library's field that has passed its growth to that.
  OwnerPathId source = kTopPath;
  /// The catalogue's row or the user's rule for it, and the path that the row matched.
  const KnownHolder* known = nullptr;
  OwnerPathId known_at = kTopPath;
  /// How the application holds the library's object, if `source` is a library's field.
  std::optional<OwningReference> owner;
};

struct Blame {
  /// For each owner path, the one that ends in the field that is blamed for it. That may be the path itself.
  std::vector<OwnerPathId> blamed;
  /// With native blocks.
  std::vector<BeforeAfter> subtree_bytes;
  /// As `blamed`, but before fields that are one leak were joined.
  std::vector<OwnerPathId> locally_blamed;
  /// For a blamed path, others that keep the same objects alive.
  std::map<OwnerPathId, std::set<OwnerPathId>> owners;
  /// The deepest fields that grew, lost that at once, and grew again, with what they have gained since.
  std::map<OwnerPathId, int64_t> restarted;
  /// For each blamed path that changed.
  std::map<OwnerPathId, Holder> holders;
};

/// `rules` are the user's known holders.
Blame assign_blame(const OwnershipTree& tree, std::span<const KnownHolder> rules = {});

/// The share of the larger count that is the change, from 0 to 1. One object coming or going is no multiplication.
double multiplied_share(BeforeAfter count);

/// Whether that change of a count accounts for most of this change of bytes.
bool explains(BeforeAfter count, BeforeAfter bytes);

}  // namespace heaproot
