#include "heapgraph/dominators/live_types.h"

#include <unordered_map>

#include "base/memory_need.h"
#include "heapgraph/dominators/trunk.h"

namespace heaproot {

namespace {

/// A sample cannot tell how its folded objects nest, so it records the exact figures.
std::vector<TypeTotal> with_recorded_retained(std::vector<TypeTotal> totals, const HeapGraph& graph) {
  if (!graph.sampling) return totals;
  for (TypeTotal& total : totals) {
    const auto recorded = graph.sampling->retained_by_type.find(total.name);
    if (recorded != graph.sampling->retained_by_type.end()) total.retained = recorded->second;
  }
  return totals;
}

/// An index into the totals.
using Row = uint32_t;

/// Trees whose nodes are numbered from 0, for walks that need no stack.
class ChildLists {
 public:
  explicit ChildLists(size_t size) : links_(size) {}

  void add(uint32_t child, uint32_t parent) {
    links_[child].parent = parent;
    links_[child].next_sibling = std::exchange(links_[parent].first_child, child + 1);
  }

  template <typename Enter, typename Leave>
  void walk(uint32_t root, Enter enter, Leave leave) const {
    for (uint32_t node = root;;) {
      enter(node);
      uint32_t next = links_[node].first_child;
      for (; next == 0; node = links_[node].parent) {
        leave(node);
        if (node == root) return;
        next = links_[node].next_sibling;
      }
      node = next - 1;
    }
  }

 private:
  struct Links {
    uint32_t parent;
    /// Each is one more than a node, so that fresh pages mean "none".
    uint32_t first_child;
    uint32_t next_sibling;
  };

  BulkArray<Links> links_;
};

/// Tells which types a member of the trunk has among itself and its ancestors.
class TypesAbove {
 public:
  TypesAbove(const Trunk& trunk, size_t row_count, const std::function<Row(NodeId)>& row_of)
      : times_(trunk.size()), spans_(row_count) {
    BulkArray<Row> rows(trunk.size());
    rows.back() = row_of(trunk.tree.top());
    trunk.for_each_member([&](NodeId node, Trunk::Rank rank) { rows[rank] = row_of(node); });
    ChildLists lists(trunk.size());
    for (Trunk::Rank rank = trunk.size() - 1; rank-- > 0;) lists.add(rank, trunk.parents()[rank]);
    uint32_t time = 0;
    const auto enter = [&](Trunk::Rank rank) {
      BulkVector<Span>& spans = spans_[rows[rank]];
      if (spans.empty() || spans.back().end != kOpen) spans.push_back({time, kOpen});
      times_[rank] = time++;
    };
    lists.walk(trunk.size() - 1, enter, [&](Trunk::Rank rank) {
      if (Span& span = spans_[rows[rank]].back(); span.first == times_[rank]) span.end = time;
    });
  }

  /// O(log n).
  bool include(Trunk::Rank rank, Row row) const {
    if (spans_[row].empty()) return false;
    const auto span = std::ranges::upper_bound(spans_[row], times_[rank], {}, &Span::end);
    return span != spans_[row].end() && span->first <= times_[rank];
  }

 private:
  static constexpr uint32_t kOpen = UINT32_MAX;

  struct Span {
    uint32_t first;
    uint32_t end;
  };

  /// When a walk of the trunk enters each member.
  BulkArray<uint32_t> times_;
  /// For each row, the times during which the walk is inside one of its instances.
  std::vector<BulkVector<Span>> spans_;
};

/// One thread's part of a row.
struct TypeTally {
  uint64_t count = 0;
  Bytes bytes = 0;
  Bytes retained = 0;
  Bytes retained_native = 0;
  /// How many instances the walk of a stretch is inside.
  uint32_t open = 0;
};

}  // namespace

std::vector<TypeTotal> live_type_totals(const HeapGraph& graph, const DominatorTree& tree, const Work& work) {
  std::vector<TypeTotal> totals;
  std::vector<Row> row_of_type;
  std::unordered_map<std::string_view, Row> rows;
  for (const TypeInfo& type : graph.types) {
    const auto [row, fresh] = rows.try_emplace(type.name, totals.size());
    if (fresh) totals.push_back({type.name});
    row_of_type.push_back(row->second);
  }
  const auto row_of_roots = static_cast<Row>(totals.size());
  const auto row_of = [&](NodeId node) {
    return tree.is_object(node) ? row_of_type[graph.node_types[node]] : row_of_roots;
  };

  const Trunk trunk(tree, work);
  const TypesAbove above(trunk, row_of_roots + 1, row_of);
  std::vector<std::vector<TypeTally>> tallies(work.threads, std::vector<TypeTally>(row_of_roots + 1));
  trunk.for_each_stretch([&](NodeId first, NodeId end, unsigned worker) {
    ChildLists lists(end - first);
    for (NodeId node = end; node-- > first;) {
      if (const NodeId parent = tree.parent(node); parent - first < end - first)
        lists.add(node - first, parent - first);
    }
    for (const Trunk::Branch branch : trunk.branches(first, end)) {
      const auto enter = [&](uint32_t position) {
        const NodeId node = first + position;
        const Row row = row_of(node);
        TypeTally& tally = tallies[worker][row];
        const bool is_outermost = tally.open++ == 0;
        if (row == row_of_roots) return;
        tally.count += graph.count_of(node);
        tally.bytes += graph.sizes[node];
        if (!is_outermost || above.include(branch.parent, row)) return;
        tally.retained += tree.retained_size(node);
        tally.retained_native += tree.retained_native()[node];
      };
      lists.walk(branch.node - first, enter,
                 [&](uint32_t position) { --tallies[worker][row_of(first + position)].open; });
    }
  });
  for (const std::vector<TypeTally>& of_worker : tallies) {
    for (Row row = 0; row < row_of_roots; ++row) {
      totals[row].count += of_worker[row].count;
      totals[row].bytes += of_worker[row].bytes;
      totals[row].retained += of_worker[row].retained;
      totals[row].retained_native += of_worker[row].retained_native;
    }
  }
  return merge_by_name(with_recorded_retained(std::move(totals), graph));
}

}  // namespace heaproot
