#include <gtest/gtest.h>

#include "heapgraph/diff/growth_diff.h"
#include "heapgraph/marking.h"
#include "heapgraph/ownership/address_order.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

OwnershipTree owners_of(const HeapGraph& graph) {
  OwnershipBuilder builder(1, {});
  builder.add(0, graph);
  return builder.finish();
}

uint64_t assigned_objects(const OwnershipTree& tree) {
  uint64_t objects = 0;
  for (const OwnerPath& path : tree.paths) objects += path.measures.front().objects;
  return objects;
}

TEST(DenseOwners, SubclassesThatLinkByInheritedFieldsAreOneChain) {
  std::mt19937 random(1);
  const HeapGraph graph = shaped_graph(Shape::Dense, 20'000, random);
  const OwnershipTree tree = owners_of(graph);
  // The top, the static, and the four fields of the object in it.
  EXPECT_LE(tree.paths.size(), 6);
  EXPECT_EQ(assigned_objects(tree), live_nodes(graph).count());
}

TEST(DenseOwners, AChainCountsTheNodesOfAllSubclasses) {
  const auto heap = [](size_t position) {
    std::mt19937 random(1);
    return shaped_graph(Shape::ScatteredChain, position == 0 ? 1003 : 3003, random);
  };
  const GrowthDiff diff = diff_ownership(assign_graphs(2, heap), {});
  EXPECT_EQ(diff.growth.at(0).name, "App.Program.s_first");
  EXPECT_EQ(diff.growth.at(0).entries, (Series{1000, 3000}));
}

TEST(DenseOwners, UnrelatedTypesMakeABoundedNumberOfPaths) {
  std::mt19937 random(2);
  HeapGraph graph = shaped_graph(Shape::Dense, 150'000, random);
  for (TypeInfo& type : graph.types) {
    for (Link& link : type.links) link.declaring_type = type.name;
  }
  const OwnershipTree tree = owners_of(graph);
  EXPECT_LT(tree.paths.size(), 25'000);
  EXPECT_EQ(assigned_objects(tree), live_nodes(graph).count());
}

TEST(DenseOwners, ALongQueueIsSortedAndLosesNothing) {
  std::mt19937 random(3);
  constexpr NodeId kNodes = 300'000;
  BulkVector<NodeId> nodes(60'000);
  for (NodeId& node : nodes) node = static_cast<NodeId>(random() % kNodes);
  BulkVector<NodeId> expected = nodes;
  std::ranges::sort(expected);
  sort_roughly(nodes, kNodes);
  EXPECT_EQ(nodes, expected);
}

}  // namespace
}  // namespace heaproot::testing
