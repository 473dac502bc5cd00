// Lengauer-Tarjan, with its costly part run on "joins" alone: the objects that have more than one referrer.
//
// Any other object's semidominator is its parent in the search tree, which is also its dominator. So on a tree path
// the smallest semidominator belongs either to a join or to the path's first node. For an edge v -> w, that first
// node's parent is the nearest common ancestor of v and w, which the search finds on its own stack. What remains of
// the edge is "the nearest join above v -> w", and the link-eval forest needs to hold only joins. In a typical heap
// they are a few per cent of the objects, so the forest fits in the cache.
#include "heapgraph/dominator_tree.h"

#include <algorithm>

#include "base/memory_need.h"
#include "heapgraph/group_index.h"

namespace heaproot {
namespace {

constexpr std::string_view kStage = "Finding dominators";

/// A position in the order of the depth-first search.
using Time = uint32_t;
/// Joins are numbered in that order too. 0 is the top.
using JoinId = uint32_t;

struct Join {
  Time time;
  Time semidominator;
};

struct JoinEdge {
  JoinId from;
  JoinId to;
};

struct JoinGraph {
  BulkArray<Join> joins;
  /// The nearest join above each in the search tree.
  BulkArray<JoinId> ancestors;
  /// Only those from a later join to an earlier one; the others are already in `semidominator`.
  BulkArray<JoinEdge> edges;
};

Bitset find_joins(const HeapGraph& graph) {
  Bitset referred(graph.node_count());
  Bitset joins(graph.node_count());
  const auto count = [&](std::span<const NodeId> targets) {
    for (const NodeId target : targets) {
      if (!referred.insert(target)) joins.set(target);
    }
  };
  count(graph.targets);
  for (const Root& root : graph.roots) count(root.targets);
  return joins;
}

/// Fills `order`, and `parents` for all but joins, for which it leaves their JoinId.
class Search {
 public:
  Search(const HeapGraph& graph, Bitset is_join, BulkArray<NodeId>& parents, BulkArray<NodeId>& order)
      : graph_(graph), is_join_(std::move(is_join)), parents_(parents), order_(order) {
    size_t join_count = 1;
    for (const uint64_t word : is_join_.words()) join_count += std::popcount(word);
    found_.joins = BulkArray<Join>::with_capacity(join_count);
    found_.ancestors = BulkArray<JoinId>::with_capacity(join_count);
    found_.edges = BulkArray<JoinEdge>::with_capacity(graph.targets.size());
    on_stack_ = Bitset(join_count);
    stack_ = BulkArray<Frame>::with_capacity(parents.size());
  }

  JoinGraph run(NodeId top, const Work& work) {
    parents_[top] = top;
    order_.push_back(top);
    found_.joins.push_back({0, 0});
    found_.ancestors.push_back(0);
    stack_.push_back({});
    for (size_t index = 0; index < graph_.roots.size(); ++index) {
      const Root& root = graph_.roots[index];
      if (index > 0 && root.tier != graph_.roots[index - 1].tier)
        first_of_tier_ = static_cast<JoinId>(found_.joins.size());
      work.report(kStage, 0.7 * static_cast<double>(order_.size()) / static_cast<double>(parents_.size()));
      const NodeId node = graph_.node_count() + static_cast<NodeId>(index);
      parents_[node] = top;
      stack_.push_back(
          {.time = static_cast<Time>(order_.size()), .joins_before = static_cast<JoinId>(found_.joins.size())});
      order_.push_back(node);
      for (const NodeId target : root.targets) {
        follow(target);
        explore();
      }
      stack_.pop_back();
    }
    return std::move(found_);
  }

 private:
  struct Frame {
    Time time = 0;
    /// The nearest join at or above this node.
    JoinId join = 0;
    /// How many joins were found before this node.
    JoinId joins_before = 0;
    EdgeId next_edge = 0;
    EdgeId end_edge = 0;
    bool is_wide = false;
  };

  static constexpr EdgeId kSiblingsAhead = 8;
  /// More references than this are mostly those of an array.
  static constexpr EdgeId kMostOfNarrow = 4;

  /// Until only the top and the root are left on the stack.
  void explore() {
    while (stack_.size() > 2) {
      Frame& frame = stack_.back();
      if (frame.next_edge == frame.end_edge) {
        if (frame.join == frame.joins_before) on_stack_.clear(frame.join);
        stack_.pop_back();
      } else {
        look_ahead(frame);
        follow(graph_.targets[frame.next_edge++]);
      }
    }
  }

  [[gnu::always_inline]] void prefetch_node(NodeId node) const {
    prefetch(&parents_[node]);
    prefetch(&graph_.first_edge[node]);
  }

  /// The objects of one entry of a collection are mostly allocated together, so later edges are needed soon. The
  /// entries themselves lie anywhere: those further on are fetched first, and the next one's edges once it has come.
  [[gnu::always_inline]] void look_ahead(const Frame& frame) const {
    constexpr EdgeId kEdgesAhead = 24;
    const EdgeId edge = frame.next_edge;
    if (edge + kEdgesAhead < graph_.targets.size()) prefetch(&parents_[graph_.targets[edge + kEdgesAhead]]);
    if (frame.end_edge - edge > kSiblingsAhead) prefetch_node(graph_.targets[edge + kSiblingsAhead]);
    if (frame.end_edge - edge > 1 && frame.is_wide)
      prefetch(graph_.targets.data() + graph_.first_edge[graph_.targets[edge + 1]]);
  }

  [[gnu::always_inline]] void follow(NodeId target) {
    const Frame& from = stack_.back();
    const auto time = static_cast<Time>(order_.size());
    const auto joins_before = static_cast<JoinId>(found_.joins.size());
    JoinId join = from.join;
    if (!is_join_.test(target)) {
      parents_[target] = order_[from.time];
    } else if (parents_[target] == kNoNode) {
      join = parents_[target] = joins_before;
      found_.joins.push_back({time, from.time});
      found_.ancestors.push_back(from.join);
    } else {
      meet_again(from.join, parents_[target]);
      return;
    }
    order_.push_back(target);
    const EdgeId first = graph_.first_edge[target];
    const EdgeId end = graph_.first_edge[target + 1];
    if (first == end) return;
    stack_.push_back({time, join, joins_before, first, end, end - first > kMostOfNarrow});
    if (join == joins_before) on_stack_.set(join);
    for (EdgeId edge = first; edge < end && edge - first < kSiblingsAhead; ++edge) prefetch_node(graph_.targets[edge]);
  }

  void meet_again(JoinId from, JoinId to) {
    if (to < first_of_tier_ || from == to) return;
    // The common ancestor is `to` itself while that is on the stack. After that it only moves towards the top, so the
    // last one is the smallest, and storing it need not wait for a load.
    if (!on_stack_.test(to))
      found_.joins[to].semidominator = (std::ranges::upper_bound(stack_, to, {}, &Frame::joins_before) - 1)->time;
    if (from > to) found_.edges.push_back({from, to});
  }

  const HeapGraph& graph_;
  const Bitset is_join_;
  BulkArray<NodeId>& parents_;
  BulkArray<NodeId>& order_;
  BulkArray<Frame> stack_;
  /// By JoinId.
  Bitset on_stack_;
  JoinGraph found_;
  JoinId first_of_tier_ = 0;
};

/// The link-eval forest. Joins are linked to their ancestors from the last to the first.
class Forest {
 public:
  struct Best {
    Time semidominator;
    JoinId join;
  };

  explicit Forest(const BulkArray<JoinId>& ancestors) : nodes_(ancestors.size()) {
    for (size_t join = 0; join < ancestors.size(); ++join) nodes_[join].ancestor = ancestors[join];
  }

  void link(JoinId join, Time semidominator) {
    nodes_[join].best = {semidominator, join};
    first_linked_ = join;
  }

  /// The smallest semidominator among the linked joins from `join` upwards.
  Best evaluate(JoinId join) {
    JoinId highest = join;
    for (; nodes_[highest].ancestor >= first_linked_; highest = nodes_[highest].ancestor) path_.push_back(highest);
    for (; !path_.empty(); path_.pop_back()) {
      Node& node = nodes_[path_.back()];
      const Node& above = nodes_[node.ancestor];
      if (above.best.semidominator < node.best.semidominator) node.best = above.best;
      node.ancestor = above.ancestor;
    }
    return nodes_[join].best;
  }

 private:
  struct Node {
    JoinId ancestor;
    Best best;
  };

  BulkArray<Node> nodes_;
  JoinId first_linked_ = UINT32_MAX;
  std::vector<JoinId> path_;
};

/// For each join, the sources of the edges into it. It frees `edges`.
GroupIndex index_predecessors(size_t join_count, BulkArray<JoinEdge> edges) {
  return {join_count, edges.size(), [&](auto add) {
            for (const JoinEdge edge : edges) add(edge.to, edge.from);
          }};
}

/// Replaces each join's semidominator with its immediate dominator.
void solve(JoinGraph& graph) {
  BulkArray<Join>& joins = graph.joins;
  const GroupIndex predecessors = index_predecessors(joins.size(), std::move(graph.edges));
  Forest forest(graph.ancestors);
  // A join waits until all joins after its semidominator are linked. Then `next` is reused, for the join whose
  // dominator it shares, or 0 if that is its semidominator.
  BulkArray<JoinId> first_waiting(joins.size());
  BulkArray<JoinId> next = std::move(graph.ancestors);
  for (auto join = static_cast<JoinId>(joins.size() - 1); join > 0; --join) {
    Time& semidominator = joins[join].semidominator;
    for (const JoinId source : predecessors[join])
      semidominator = std::min(semidominator, forest.evaluate(source).semidominator);
    forest.link(join, semidominator);
    const Join* wait_for = joins[join - 1].time <= semidominator
                               ? &joins[join]
                               : std::ranges::upper_bound(joins.begin(), &joins[join], semidominator, {}, &Join::time);
    next[join] = std::exchange(first_waiting[wait_for - joins.begin()], join);
    for (JoinId waiting = first_waiting[join]; waiting != 0;) {
      const Forest::Best best = forest.evaluate(waiting);
      waiting = std::exchange(next[waiting], best.semidominator < joins[waiting].semidominator ? best.join : 0);
    }
  }
  for (size_t join = 1; join < joins.size(); ++join) {
    if (next[join] != 0) joins[join].semidominator = joins[next[join]].semidominator;
  }
}

}  // namespace

DominatorTree::DominatorTree(const HeapGraph& graph, const Work& work)
    : object_count_(graph.node_count()), top_(object_count_ + static_cast<NodeId>(graph.roots.size())) {
  require_memory(kBytesPerNode * top_);
  parents_ = BulkArray<NodeId>(size_t{top_} + 1);
  order_ = BulkArray<NodeId>::with_capacity(parents_.size());
  Bitset is_join;
  work.for_each(kStage, 2, [&](size_t task, unsigned) {
    if (task == 0) {
      is_join = find_joins(graph);
    } else {
      std::ranges::fill(parents_, kNoNode);
      std::fill_n(order_.data(), parents_.size(), 0);  // The search has one thread, so take its page faults here.
    }
  });
  {
    JoinGraph found = Search(graph, std::move(is_join), parents_, order_).run(top_, work);
    solve(found);
    for (const Join join : found.joins) parents_[order_[join.time]] = order_[join.semidominator];
  }
  work.report(kStage, 0.9);
  retained_ = SizeArray(parents_.size());
  for (size_t time = order_.size() - 1; time > 0; --time) {
    if (constexpr size_t kAhead = 48; time > kAhead) {
      const NodeId later = order_[time - kAhead];
      prefetch(later);
      if (is_object(later)) graph.sizes.prefetch(later);
    }
    const NodeId node = order_[time];
    const Bytes retained = retained_[node] + (is_object(node) ? graph.sizes[node] : 0);
    live_objects_ += is_object(node) ? graph.count_of(node) : 0;
    retained_.set(node, retained);
    retained_.set(parents_[node], retained_[parents_[node]] + retained);
  }
  native_ = NativeRetention(graph.native, parents_);
  weighs_native_ = native_[top_] >= kLeastNativeThatMatters;
}

}  // namespace heaproot
