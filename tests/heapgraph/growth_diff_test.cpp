#include "heapgraph/diff/growth_diff.h"

#include <gtest/gtest.h>

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/step_labels.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

using Strings = std::vector<std::string>;

/// Diffs the heaps that `draw` makes for each of `counts`.
GrowthDiff diff_of(const std::vector<size_t>& counts, const std::function<void(GraphSketch&, size_t)>& draw) {
  const auto load = [&](size_t position) -> Result<HeapGraph> {
    GraphSketch sketch;
    draw(sketch, counts[position]);
    return sketch.build();
  };
  return diff_ownership(assign_graphs(counts.size(), load), {.smallest = 1000});
}

Strings names_of(const std::vector<GrowthRoot>& roots) {
  Strings names;
  for (const GrowthRoot& root : roots) names.push_back(root.name);
  return names;
}

Strings owners_of(const GrowthRoot& root) {
  Strings names;
  for (const Owner& owner : root.owners) names.push_back(owner.name);
  return names;
}

TEST(GrowthDiff, BlamesNeitherTheApplicationObjectNorTheLeaves) {
  const GrowthDiff diff = diff_of({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId app = heap.add("App.Host");
    heap.add_static("App.Program.s_host", app);
    heap.refer(heap.add_under(app, "_service", "App.Service"), "_log",
               heap.add_list(heap.add_items("App.Entry", count)));
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.Service._log"});
  const GrowthRoot& root = diff.growth.front();
  EXPECT_EQ(change_of(root.bytes), 100 * (24 + 1000 + 8));
  EXPECT_EQ(root.entries, (Series{10, 110}));
  EXPECT_EQ(labels_of(root.path),
            (Strings{"static App.Program.s_host", "App.Host._service", "App.Service._log", "[element]", "App.Entry"}));
}

TEST(GrowthDiff, LeakThatPointsIntoACatalogueIsChargedOnlyWithItself) {
  const GrowthDiff diff = diff_of({10, 200}, [](GraphSketch& heap, size_t count) {
    const std::vector<NodeId> products = heap.add_items("App.Product", 200, 50'000);
    const NodeId shop = heap.add("App.Shop");
    heap.add_static("App.Z.s_shop", shop);
    heap.refer(heap.add_under(shop, "_far", "App.Catalogue"), "_products", heap.add_list(products));
    const std::vector<NodeId> baskets = heap.add_items("App.Basket", count);
    for (size_t index = 0; index < count; ++index) heap.refer(baskets[index], "Product", products[index]);
    heap.add_static("App.A.s_baskets", heap.add_list(baskets));
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.A.s_baskets"});
  EXPECT_EQ(change_of(diff.growth.front().bytes), 190 * 1032);
  EXPECT_TRUE(diff.shrinkage.empty());
}

TEST(GrowthDiff, ObjectsHeldFromThreePlacesAreOneRootWithEveryOwner) {
  const GrowthDiff diff = diff_of({10, 1010}, [](GraphSketch& heap, size_t count) {
    const std::vector<NodeId> items = heap.add_items("App.Item", count);
    for (const char* name : {"App.P.s_a", "App.P.s_b", "App.P.s_c"}) heap.add_static(name, heap.add_list(items));
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.P.s_a"});
  EXPECT_EQ(owners_of(diff.growth.front()), (Strings{"App.P.s_b", "App.P.s_c"}));
  EXPECT_EQ(change_of(diff.growth.front().bytes), change_of(diff.live_bytes));
}

TEST(GrowthDiff, SecondNameForTheCollectionIsAnOwner) {
  const GrowthDiff diff = diff_of({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId list = heap.add_list(heap.add_items("App.Item", count));
    heap.add_static("App.P.s_a", list);
    heap.add_static("App.P.s_alias", list);
  });
  ASSERT_EQ(diff.growth.size(), 1);
  EXPECT_EQ(owners_of(diff.growth.front()), Strings{"App.P.s_alias"});
}

TEST(GrowthDiff, ServiceThatGainsAnotherRootHasNotGrown) {
  const GrowthDiff diff = diff_of({0, 50}, [](GraphSketch& heap, size_t count) {
    const NodeId service = heap.add("App.Service");
    heap.refer(service, "_cache", heap.add_list(heap.add_items("App.Page", 500)));
    heap.add_root(RootKind::Stack, RootTier::Conservative, "stack", {service});
    const std::vector<NodeId> sessions = heap.add_items("App.Session", count);
    for (const NodeId session : sessions) heap.refer(session, "_service", service);
    heap.add_static("App.P.s_sessions", heap.add_list(sessions));
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.P.s_sessions"});
  EXPECT_EQ(change_of(diff.growth.front().bytes), 50 * 1032);
  EXPECT_TRUE(diff.shrinkage.empty());
}

TEST(GrowthDiff, StrayStackWordIntoALocalsListDoesNotRenameIt) {
  const GrowthDiff diff = diff_of({10, 110}, [](GraphSketch& heap, size_t count) {
    const NodeId list = heap.add_list(heap.add_items("App.Item", count));
    const NodeId service = heap.add("App.Service");
    heap.refer(service, "_items", list);
    heap.add_root(RootKind::Stack, RootTier::Conservative, "stack", {count > 10 ? list + 1 : list, service});
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.Service._items"});
  EXPECT_EQ(diff.growth.front().root_kind, RootKind::Stack);
}

TEST(GrowthDiff, LongChainFoldsIntoItsFirstField) {
  const GrowthDiff diff = diff_of({10, 100'000}, [](GraphSketch& heap, size_t count) {
    NodeId node = heap.add("App.Node");
    heap.add_static("App.P.s_head", node);
    while (--count > 0) node = heap.add_under(node, "Next", "App.Node");
  });
  ASSERT_EQ(names_of(diff.growth), Strings{"App.P.s_head"});
  EXPECT_EQ(diff.growth.front().entries, (Series{10, 100'000}));
}

TEST(GrowthDiff, TellsSteadyGrowthFromAPlateau) {
  const GrowthDiff diff = diff_of({1, 2, 3, 4}, [](GraphSketch& heap, size_t round) {
    heap.add_static("App.P.s_cache", heap.add_list(heap.add_items("App.Page", std::min<size_t>(round, 2) * 500)));
    heap.add_static("App.P.s_leak", heap.add_list(heap.add_items("App.Item", round * 100)));
  });
  ASSERT_EQ(names_of(diff.growth), (Strings{"App.P.s_cache", "App.P.s_leak"}));
  EXPECT_EQ(diff.growth[0].trend, Trend::Plateau);
  EXPECT_EQ(diff.growth[1].trend, Trend::Steady);
  EXPECT_EQ(diff.growth[1].entries, (Series{100, 200, 300, 400}));
}

TEST(GrowthDiff, AListOfKeysDoesNotNameTheTableThatHoldsTheValues) {
  const GrowthDiff diff = diff_of({10, 110}, [](GraphSketch& heap, size_t count) {
    std::vector<NodeId> keys;
    std::vector<NodeId> entries = heap.add_items("App.Page", count);
    for (size_t index = 0; index < count; ++index) keys.push_back(entries.emplace_back(heap.add("System.String")));
    heap.add_static("App.P.s_a_keys", heap.add_list(keys));
    heap.add_static("App.P.s_table", heap.add_list(entries));
  });
  EXPECT_EQ(diff.growth.front().name, "App.P.s_table");
}

TEST(GrowthDiff, EntriesAreNamedByTheirCallbackHoweverHeavyTheirContext) {
  const GrowthDiff diff = diff_of({10, 110}, [](GraphSketch& heap, size_t count) {
    std::vector<NodeId> entries;
    for (const NodeId context : heap.add_items("App.Context", count, 100'000)) {
      const NodeId entry = entries.emplace_back(heap.add("System.Job"));
      heap.add_under(heap.add_under(entry, "_callback", "System.MulticastDelegate"), "_target", "App.Owner");
      heap.refer(heap.add_under(heap.add_under(entry, "_context", "System.Flow"), "_map", "System.Map"), "_value",
                 context);
    }
    heap.add_static("System.Jobs.s_all", heap.add_list(entries));
  });
  EXPECT_EQ(names_of(diff.growth), Strings{"System.Jobs.s_all (App.Owner)"});
}

TEST(GrowthDiff, CountsEveryLiveByteOnceOnRandomHeaps) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Series live(2 + seed % 3);
    const auto load = [&](size_t position) -> Result<HeapGraph> {
      std::mt19937 random(seed * 10 + position);
      HeapGraph graph = random_graph(random, 120);
      live[position] = DominatorTree(graph).live_bytes();
      return graph;
    };
    const GrowthDiff diff = diff_ownership(assign_graphs(live.size(), load), {.limit = 1 + seed % 7});
    ASSERT_EQ(diff.live_bytes, live) << "seed " << seed;
    int64_t sum = diff.remainder_bytes;
    for (const auto* list : {&diff.growth, &diff.shrinkage, &diff.look_alikes}) {
      for (const GrowthRoot& root : *list) sum += change_of(root.bytes);
    }
    ASSERT_EQ(sum, change_of(live)) << "seed " << seed;
  }
}

TEST(GrowthDiff, HeapDoesNotDifferFromItself) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const auto load = [&](size_t) -> Result<HeapGraph> {
      std::mt19937 random(seed);
      return random_graph(random, 120);
    };
    const GrowthDiff diff = diff_ownership(assign_graphs(2, load), {});
    ASSERT_EQ(diff.growth.size() + diff.shrinkage.size() + diff.remainder_fields, 0) << "seed " << seed;
  }
}

}  // namespace
}  // namespace heaproot::testing
