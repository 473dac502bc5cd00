// What retains what: the part of the dominator tree that is large enough to matter, with like siblings in groups.
#pragma once

#include "analysis/heaps/loaded_heap.h"
#include "analysis/page.h"
#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/path_step.h"

namespace heaproot {

struct DominatorsQuery {
  uint32_t depth = 12;
  /// The least that a listed group retains. Unless given, 0.5% of the live heap.
  std::optional<Bytes> smallest;
  /// Of the groups at the first level.
  Page page;
  /// For each group at a deeper level.
  size_t most_children = SIZE_MAX;
  /// Whether the groups that are not listed will be looked at too.
  bool wants_all_groups = false;
  /// Start at the group that this object belongs to.
  std::optional<Address> from;
};

struct TopDominators {
  struct Row {
    /// In `groups`.
    uint32_t group = 0;
    /// How its dominator refers to the group's largest member, if it does so directly.
    std::optional<PathStep> link;
    /// In `rows`, largest first.
    std::vector<uint32_t> children;
    /// The children that are not listed.
    size_t omitted_groups = 0;
    Bytes omitted_bytes = 0;
    Bytes omitted_native = 0;
  };

  /// The nodes are of its graph, and `tree` is its own.
  std::shared_ptr<const LoadedHeap> heap;
  const DominatorTree* tree = nullptr;
  /// All down to the query's depth, however small.
  std::vector<DominatorGroup> groups;
  /// With `DominatorsQuery::from`: the groups above the first, from the root down. `groups` then has only that part.
  std::optional<std::vector<DominatorGroup>> above;
  Bytes smallest = 0;
  /// The groups at the first level that retain at least `smallest`, on all pages together.
  size_t first_level_count = 0;
  /// The top, then each row followed by all beneath it.
  std::vector<Row> rows;
  /// The object to look at next: from the first that is listed, down as long as one child holds most of its parent.
  std::optional<NodeId> suspect;
  /// See HeapLookup.
  std::optional<Hint> index_hint;
};

Result<TopDominators> find_top_dominators(const std::string& input, const DominatorsQuery& query,
                                          const AnalysisOptions& options);

/// How its dominator refers to the group's largest member, or nothing unless it does so directly. O(references of the
/// dominator).
std::optional<PathStep> dominator_link(const HeapGraph& graph, const DominatorTree& tree, const DominatorGroup& group);

}  // namespace heaproot
