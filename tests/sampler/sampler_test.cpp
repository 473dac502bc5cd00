#include "sampler/sampler.h"

#include <gtest/gtest.h>

#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/dominators/live_types.h"
#include "heapgraph/type_totals.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

auto type_rows(const HeapGraph& graph) {
  std::vector<std::tuple<std::string, uint64_t, Bytes, Bytes>> rows;
  for (const TypeTotal& total : live_type_totals(graph, DominatorTree(graph)))
    rows.emplace_back(total.name, total.count, total.bytes, total.retained);
  return rows;
}

/// What the roots reach through kept objects alone.
size_t reached_through_kept(const HeapGraph& sample) {
  std::set<NodeId> seen;
  std::vector<NodeId> pending;
  for (const Root& root : sample.roots) pending.insert(pending.end(), root.targets.begin(), root.targets.end());
  while (!pending.empty()) {
    const NodeId node = pending.back();
    pending.pop_back();
    if (!sample.is_folded(node) && seen.insert(node).second)
      pending.insert(pending.end(), sample.references(node).begin(), sample.references(node).end());
  }
  return seen.size();
}

TEST(Sampler, KeepsTotalsRetainedSizesAndPathsOnRandomGraphs) {
  std::mt19937 random(8);
  for (int round = 0; round < 200; ++round) {
    const HeapGraph graph = random_graph(random, 300);
    const DominatorTree tree(graph);
    const uint64_t budget = 1 + random() % 40;
    const HeapGraph sample = sample_graph(graph, budget, {});
    const DominatorTree sample_tree(sample);
    const NodeId kept = sample.sampling.value().kept;
    ASSERT_EQ(kept, std::min(budget, tree.live_objects())) << "round " << round;
    ASSERT_EQ(sample.object_count(), graph.node_count());
    ASSERT_EQ(type_rows(sample), type_rows(graph));
    ASSERT_EQ(reached_through_kept(sample), kept);
    for (NodeId node = 0; node < kept; ++node) {
      ASSERT_EQ(sample_tree.retained_size(node), tree.retained_size(graph.node_at(sample.address_of(node))))
          << "round " << round;
    }
  }
}

TEST(Sampler, LongChainShrinksToo) {
  GraphSketch sketch;
  NodeId node = sketch.add("App.Node");
  sketch.add_static("App.P.s_head", node);
  for (int count = 0; count < 20'000; ++count)
    node = sketch.add_under(sketch.add_under(node, "Link", "App.Link"), "Next", "App.Node");
  EXPECT_LT(sample_graph(sketch.build(), 100, {}).node_count(), 120);
}

TEST(Sampler, SampleDiffsAgainstAnExactHeapAsTheExactOneDoes) {
  const auto diff = [](bool sampled) {
    const auto load = [&](size_t position) -> Result<HeapGraph> {
      GraphSketch heap;
      const std::vector<NodeId> items = heap.add_items("App.Item", position == 0 ? 1000 : 5000);
      heap.add_static("App.P.s_all", heap.add_list(items));
      heap.add_static("App.P.s_recent", heap.add_list({items.end() - 500, items.end()}));
      return sampled && position == 1 ? sample_graph(heap.build(), 100, {}) : heap.build();
    };
    return diff_ownership(assign_graphs(2, load), {});
  };
  const GrowthDiff exact = diff(false);
  const GrowthDiff estimate = diff(true);
  ASSERT_EQ(estimate.growth.size(), 1);
  EXPECT_EQ(estimate.growth[0].bytes, exact.growth.at(0).bytes);
  EXPECT_EQ(estimate.growth[0].entries, (Series{1000, 5000}));
  EXPECT_EQ(estimate.growth[0].error_bytes, 0);
  EXPECT_EQ(exact.growth[0].error_bytes, std::nullopt);
}

TEST(Sampler, SampleOfADenseGraphIsSmallAndAddsUp) {
  std::mt19937 random(7);
  const HeapGraph graph = shaped_graph(Shape::Dense, 100'000, random);
  const HeapGraph sample = sample_graph(graph, 500, {});
  EXPECT_LT(sample.node_count() + sample.targets.size(), graph.targets.size() / 4);
  EXPECT_EQ(type_rows(sample), type_rows(graph));
}

TEST(Sampler, GrowthWithinItsErrorBoundIsKeptApart) {
  OwnershipTree tree = assign_graphs(2, [](size_t position) {
    GraphSketch heap;
    heap.add_static("App.P.s_all", heap.add_list(heap.add_items("App.Item", position == 0 ? 1000 : 1100)));
    return heap.build();
  });
  tree.sampled = true;
  EXPECT_EQ(diff_ownership(tree, {.drops_uncertain = true}).growth.size(), 1);
  tree.paths[tree.paths[kTopPath].children.front()].measures.back().doubtful_objects = 1;
  const GrowthDiff diff = diff_ownership(tree, {.drops_uncertain = true});
  EXPECT_TRUE(diff.growth.empty());
  EXPECT_EQ(diff.uncertain.at(0).name, "App.P.s_all");
  EXPECT_EQ(diff.remainder_bytes, change_of(diff.live_bytes));
}

}  // namespace
}  // namespace heaproot::testing
