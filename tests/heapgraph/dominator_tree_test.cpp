#include "heapgraph/dominators/dominator_tree.h"

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/dominator_tree.hpp>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "heapgraph/dominators/descent.h"
#include "heapgraph/dominators/dominator_groups.h"
#include "heapgraph/dominators/live_types.h"
#include "heapgraph/marking.h"
#include "heapgraph/root_paths.h"
#include "heapgraph/type_totals.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using Successors = std::vector<std::vector<NodeId>>;

std::vector<bool> reachable(const Successors& edges, NodeId from, NodeId without = kNoNode) {
  std::vector<bool> seen(edges.size());
  for (std::vector<NodeId> pending = {from}; !pending.empty();) {
    const NodeId node = pending.back();
    pending.pop_back();
    if (node == without || seen[node]) continue;
    seen[node] = true;
    pending.insert(pending.end(), edges[node].begin(), edges[node].end());
  }
  return seen;
}

/// An ordinary flow graph, numbered as the tree is, that lacks the edges from a later tier into an earlier one.
Successors flow_graph(const HeapGraph& graph) {
  const NodeId objects = graph.node_count();
  const auto top = static_cast<NodeId>(objects + graph.roots.size());
  Successors edges(top + 1);
  for (NodeId node = 0; node < objects; ++node)
    edges[node].assign(graph.references(node).begin(), graph.references(node).end());
  std::vector<bool> earlier(top + 1);
  for (const RootTier tier : {RootTier::Precise, RootTier::Runtime, RootTier::Conservative}) {
    for (NodeId root = 0; root < graph.roots.size(); ++root) {
      if (graph.roots[root].tier != tier) continue;
      edges[top].push_back(objects + root);
      edges[objects + root] = graph.roots[root].targets;
    }
    for (NodeId node = 0; node < top; ++node) {
      if (!earlier[node]) std::erase_if(edges[node], [&](NodeId target) { return earlier[target]; });
    }
    earlier = reachable(edges, top);
  }
  return edges;
}

std::vector<NodeId> boost_dominators(const Successors& edges) {
  using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS>;
  const auto top = static_cast<NodeId>(edges.size() - 1);
  const std::vector<bool> live = reachable(edges, top);
  Graph graph(edges.size());
  for (NodeId node = 0; node <= top; ++node) {
    for (const NodeId target : live[node] ? edges[node] : std::vector<NodeId>()) boost::add_edge(node, target, graph);
  }
  // The short form of the call is wrong when some nodes are unreachable.
  const size_t none = boost::graph_traits<Graph>::null_vertex();
  std::vector<size_t> numbers(edges.size(), SIZE_MAX);
  std::vector<size_t> parents(edges.size(), none);
  std::vector<size_t> by_number(edges.size(), none);
  std::vector<size_t> dominators(edges.size(), none);
  const auto index = boost::get(boost::vertex_index, graph);
  const auto as_map = [&](std::vector<size_t>& values) {
    return boost::make_iterator_property_map(values.begin(), index);
  };
  boost::lengauer_tarjan_dominator_tree(graph, size_t{top}, index, as_map(numbers), as_map(parents), by_number,
                                        as_map(dominators));
  return {dominators.begin(), dominators.end()};
}

/// With stretches of several sizes, on one thread and on several.
void expect_boosts_dominators(const HeapGraph& graph) {
  const std::vector<NodeId> expected = boost_dominators(flow_graph(graph));
  for (const auto& [stretch, threads] : {std::pair(64U, 1U), {256U, 3U}, {Clusters::kUsualStretch, 2U}}) {
    const DominatorTree tree(graph, {threads}, stretch);
    std::vector<Bytes> below(tree.top() + 1);
    for (NodeId node = 0; node < tree.top(); ++node) {
      ASSERT_EQ(tree.parent(node), expected[node]) << "node " << node << ", stretches of " << stretch;
      if (tree.is_live(node)) below[expected[node]] += tree.retained_size(node);
    }
    for (NodeId node = 0; node <= tree.top(); ++node)
      ASSERT_EQ(tree.retained_size(node),
                below[node] + (tree.is_object(node) && tree.is_live(node) ? graph.sizes[node] : 0));
  }
}

TEST(Dominators, EqualBoostGraphsOnRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 400; ++round) {
    SCOPED_TRACE(round);
    ASSERT_NO_FATAL_FAILURE(expect_boosts_dominators(random_graph(random, round % 4 == 0 ? 1500 : 80)));
  }
}

TEST(Dominators, EqualBoostGraphsOnEveryShape) {
  std::mt19937 random(4);
  for (const Shape shape : kShapes) {
    // The largest is shared out between the threads in every step. Boost's time is quadratic on some shapes.
    for (const NodeId count : {20U, 70U, 300U, 1000U, shape <= Shape::ScatteredChain ? 40'000U : 3000U}) {
      SCOPED_TRACE(fmt::format("shape {} with {} objects", static_cast<int>(shape), count));
      ASSERT_NO_FATAL_FAILURE(expect_boosts_dominators(shaped_graph(shape, count, random)));
    }
  }
}

TEST(Dominators, GroupsDoNotDependOnTheThreads) {
  std::mt19937 random(5);
  for (const Shape shape : kShapes) {
    const HeapGraph graph = shaped_graph(shape, 50'000, random);
    const auto rows = [&](unsigned threads) {
      std::vector<std::array<uint64_t, 6>> found;
      for (const DominatorGroup& group : group_dominators(graph, DominatorTree(graph, {threads}), 4, {threads}))
        found.push_back(
            {group.parent, group.largest, group.count, group.bytes, group.retained, group.retained_objects});
      return found;
    };
    EXPECT_EQ(rows(1), rows(4)) << static_cast<int>(shape);
  }
}

/// What the tree's own passes must agree with. A group is known by the types and fields that lead to it.
struct PlainWalk {
  static constexpr uint32_t kDepth = 6;

  PlainWalk(const HeapGraph& graph, const DominatorTree& tree) : group_of(tree.top() + 1) {
    std::vector<uint32_t> types_above(tree.top() + 1);
    for (const NodeId node : parents_first(tree)) {
      if (!tree.is_object(node)) {
        group_of[node] = node == tree.top() ? "" : fmt::format("/{}", node);
        continue;
      }
      const NodeId parent = tree.parent(node);
      types_above[node] = types_above[parent] | 1U << graph.node_types[node];
      if (types_above[node] != types_above[parent]) retained[graph.type_of(node).name] += tree.retained_size(node);
      group_of[node] = group_of[parent];
      if (std::ranges::count(group_of[node], '/') <= kDepth) group_of[node] += step_to(graph, tree, node);
      if (std::ranges::count(group_of[node], '/') <= kDepth) ++members[group_of[node]];
    }
  }

  static std::string step_to(const HeapGraph& graph, const DominatorTree& tree, NodeId node) {
    const NodeId parent = tree.parent(node);
    if (tree.is_object(parent) && graph.node_types[parent] == graph.node_types[node]) return "";
    if (tree.weight_of(node) >= tree.live_bytes() / 100) return fmt::format("/{}", node);
    const auto edge = tree.is_object(parent) ? find_edge(graph, parent, node) : std::nullopt;
    const bool is_field = edge && *edge - graph.first_edge[parent] < graph.type_of(parent).links.size();
    return fmt::format("/{} in {}", graph.node_types[node], is_field ? int64_t{graph.labels[*edge]} : -1);
  }

  std::map<std::string, Bytes> retained;
  std::vector<std::string> group_of;
  std::map<std::string, uint64_t> members;
};

TEST(Dominators, TypesAndGroupsAcrossStretchesAreThoseOfAPlainWalk) {
  std::mt19937 random(6);
  for (const Shape shape : kShapes) {
    SCOPED_TRACE(static_cast<int>(shape));
    const HeapGraph graph = shaped_graph(shape, 2 * kNodesPerStretch + 900, random);
    const DominatorTree tree(graph);
    PlainWalk plain(graph, tree);
    for (const TypeTotal& total : live_type_totals(graph, tree, {3}))
      EXPECT_EQ(total.retained, plain.retained[total.name]);
    const std::vector<DominatorGroup> groups = group_dominators(graph, tree, PlainWalk::kDepth, {3});
    std::map<std::string, uint64_t> found;
    for (const DominatorGroup& group : groups) {
      if (group.count > 0) found[plain.group_of[group.largest]] = group.count;
    }
    EXPECT_TRUE(found == plain.members);
    for (NodeId node = 0; node < graph.node_count(); node += 997) {
      if (!plain.members.contains(plain.group_of[node])) continue;
      const uint32_t group = find_group(graph, tree, groups, group_lineage(graph, tree, node));
      ASSERT_EQ(plain.group_of[groups[group].largest], plain.group_of[node]);
    }
  }
}

TEST(Dominators, RetainWhatWouldBeFreedWithoutThem) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const HeapGraph graph =
        round % 8 == 0 ? shaped_graph(kShapes[round % kShapes.size()], 150, random) : random_graph(random, 40);
    const DominatorTree tree(graph, {round % 2 == 0 ? 3U : 1U}, 64);
    const Successors edges = flow_graph(graph);
    const std::vector<bool> live = reachable(edges, tree.top());
    std::map<std::string, std::vector<bool>> freed_by_type;
    for (NodeId removed = 0; removed < graph.node_count(); ++removed) {
      ASSERT_EQ(tree.is_live(removed), live[removed]);
      const std::vector<bool> still = reachable(edges, tree.top(), removed);
      std::vector<bool>& by_type =
          freed_by_type.try_emplace(graph.type_of(removed).name, graph.node_count()).first->second;
      Bytes freed = 0;
      for (NodeId node = 0; node < graph.node_count(); ++node) {
        if (!live[node] || still[node]) continue;
        freed += graph.sizes[node];
        by_type[node] = true;
      }
      ASSERT_EQ(tree.retained_size(removed), freed) << "round " << round;
    }
    for (const TypeTotal& total : live_type_totals(graph, tree)) {
      Bytes freed = 0;
      for (NodeId node = 0; node < graph.node_count(); ++node)
        freed += freed_by_type[total.name][node] ? graph.sizes[node] : 0;
      ASSERT_EQ(total.retained, freed) << total.name << " in round " << round;
    }
  }
}

TEST(Dominators, GroupsAccountForEveryLiveByte) {
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    const HeapGraph graph = random_graph(random, 150);
    const DominatorTree tree(graph);
    const std::vector<DominatorGroup> groups = group_dominators(graph, tree, 200);
    ASSERT_EQ(groups.front().retained_objects, tree.live_objects());
    ASSERT_EQ(group_dominators(graph, tree, 2).front().retained_objects, tree.live_objects());
    for (const DominatorGroup& group : groups) {
      Bytes sum = group.bytes;
      for (const uint32_t child : group.children) sum += groups[child].retained;
      ASSERT_EQ(group.retained, sum);
    }
  }
}

TEST(Dominators, StackWordTakesNothingFromAStatic) {
  GraphSketch sketch;
  const NodeId owner = sketch.add("App.Owner");
  const NodeId shared = sketch.add_under(owner, "_child", "App.Child", 100);
  const NodeId local = sketch.add("App.Local");
  sketch.refer(local, "_child", shared);
  sketch.add_static("App.Program.s_owner", owner);
  sketch.add_root(RootKind::Stack, RootTier::Conservative, "stack", {shared, local});
  const DominatorTree tree(sketch.build());
  EXPECT_EQ(tree.parent(shared), owner);
  EXPECT_EQ(tree.retained_size(local), 24);
}

TEST(Dominators, DeepRingWhoseItemsAreAlsoInAnArrayNeedsNoStack) {
  constexpr NodeId kCount = 200'000;
  GraphSketch sketch;
  for (NodeId node = 0; node < kCount; ++node) sketch.refer(sketch.add("App.Node"), "Next", (node + 1) % kCount);
  const NodeId array = sketch.add("App.Node[]");
  for (NodeId node = 0; node < kCount; ++node) sketch.refer(array, "", node);
  sketch.add_static("App.Program.s_all", array);
  const HeapGraph graph = sketch.build();
  const DominatorTree tree(graph);
  EXPECT_EQ(tree.parent(kCount / 2), array);
  EXPECT_EQ(live_type_totals(graph, tree).front().retained, Bytes{24} * kCount);
}

TEST(Dominators, SizesPastFourGigabytesStayExact) {
  GraphSketch sketch;
  const NodeId owner = sketch.add("App.Owner");
  sketch.add_under(owner, "_a", "System.Int64[]", 5 * kGiB);
  sketch.add_under(owner, "_b", "System.Int64[]", 4 * kGiB - 1);
  sketch.add_static("App.Program.s_owner", owner);
  EXPECT_EQ(DominatorTree(sketch.build()).retained_size(owner), 9 * kGiB + 23);
}

TEST(Dominators, MarkingFindsTheSameLiveObjects) {
  std::mt19937 random(6);
  for (const Shape shape : kShapes) {
    const HeapGraph graph = shaped_graph(shape, 70'000, random);
    const Successors edges = flow_graph(graph);
    const std::vector<bool> expected = reachable(edges, static_cast<NodeId>(edges.size() - 1));
    for (const unsigned threads : {1, 3}) {
      const Bitset live = live_nodes(graph, {threads});
      for (NodeId node = 0; node < graph.node_count(); ++node) ASSERT_EQ(live.test(node), expected[node]);
    }
  }
}

}  // namespace
}  // namespace heaproot::testing
