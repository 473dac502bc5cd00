#include "heapgraph/heap_graph.h"

#include <gtest/gtest.h>

#include "heapgraph/framework/catalogue.h"
#include "heapgraph/marking.h"
#include "heapgraph/names.h"
#include "heapgraph/root_paths.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

TEST(AddressMap, GivesBackAddressesWithGapsOfEverySize) {
  std::mt19937_64 random(4);
  constexpr NodeId kCount = 3000;
  HeapGraph graph{.node_types = NarrowArray(kCount, 1), .sizes = SizeArray(kCount)};
  std::vector<Address> addresses;
  AddressMap later;
  Address next = 0x7F0000000000;
  for (NodeId node = 0; node < kCount; ++node) {
    if (random() % 3 == 0) next += 8 * (random() % (uint64_t{1} << random() % 26));
    graph.sizes.set(node, 24 + random() % 100);
    (node < kCount / 2 ? graph.addresses : later).add(node, addresses.emplace_back(next), graph.sizes[node]);
    next += align_up(graph.sizes[node], 8);
  }
  graph.addresses.append(later);
  for (NodeId node = 0; node < kCount; ++node) {
    const Address end = addresses[node] + align_up(graph.sizes[node], 8);
    ASSERT_EQ(graph.address_of(node), addresses[node]);
    ASSERT_EQ(graph.node_at(end - 1), node);
    ASSERT_EQ(graph.node_at(end), node + 1 < kCount && addresses[node + 1] == end ? node + 1 : kNoNode);
  }
  EXPECT_EQ(graph.node_at(addresses.front() - 1), kNoNode);
}

TEST(RootPaths, FollowRealEdgesAndExistExactlyForLiveObjects) {
  std::mt19937 random(5);
  for (int round = 0; round < 50; ++round) {
    const HeapGraph graph = random_graph(random, 40);
    const Bitset live = live_nodes(graph);
    for (NodeId node = 0; node < graph.node_count(); ++node) {
      const GroupIndex referrers = index_referrers(graph);
      const RootPaths found = find_root_paths(graph, [&](NodeId of) { return referrers[of]; }, node, 10);
      ASSERT_EQ(found.root_count > 0, live.test(node));
      for (const RootPath& path : found.paths) {
        ASSERT_NE(std::ranges::count(graph.roots[path.root].targets, path.nodes.front()), 0);
        ASSERT_EQ(path.nodes.back(), node);
        for (size_t index = 1; index < path.nodes.size(); ++index)
          ASSERT_TRUE(find_edge(graph, path.nodes[index - 1], path.nodes[index]));
      }
    }
  }
}

TEST(Names, FieldsLoseTheCompilersDecoration) {
  EXPECT_EQ(source_field_name("<Items>k__BackingField"), "Items");
  EXPECT_EQ(source_field_name("StateMachine.<buffer>5__2._array"), "StateMachine.buffer._array");
  EXPECT_EQ(source_field_name("<Shop.IStore.Items>k__BackingField"), "Shop.IStore.Items");
  EXPECT_EQ(source_field_name("<logger>P"), "logger");
  EXPECT_EQ(source_field_name("<>4__this"), "this");
  EXPECT_EQ(source_field_name("<>9__12_0"), source_field_name("<>9__3_1"));
}

TEST(Names, ShortFormsDropOnlyNamespaces) {
  EXPECT_EQ(short_type_name("System.Collections.Generic.Dictionary<System.Int32, Shop.Order>+Entry[]"),
            "Dictionary<Int32, Order>+Entry[]");
  EXPECT_EQ(short_type_name("closure in Shop.Web.Cart.Add"), "closure in Cart.Add");
}

TEST(HeapGraph, RefusesMoreThanItsIdsCanCount) {
  EXPECT_TRUE(check_graph_size(4'000'000'000, 4'290'000'000));
  EXPECT_EQ(check_graph_size(4'000'000'001, 0).error().code, ErrorCode::LimitExceeded);
  EXPECT_EQ(check_graph_size(1, uint64_t{1} << 32).error().code, ErrorCode::LimitExceeded);
}

TEST(Names, FrameworkIsToldByWholeWords) {
  EXPECT_TRUE(is_framework_name("System.Linq"));
  EXPECT_FALSE(is_framework_name("SystemMonitor"));
  EXPECT_FALSE(is_framework_name("Microsoft.Contoso.Service"));
}

TEST(EdgeStarts, GiveBackStartsAfterArraysOfEveryLength) {
  std::mt19937 random(6);
  constexpr size_t kCount = 2000;
  EdgeStarts starts(kCount);
  std::vector<EdgeId> expected;
  for (EdgeId edge = 0; expected.size() <= kCount;
       edge += static_cast<EdgeId>(random() % 50 == 0 ? 65'500 + random() % 70 : random() % 4)) {
    starts.set(expected.size(), edge);
    expected.push_back(edge);
  }
  for (size_t node = 0; node <= kCount; ++node) ASSERT_EQ(starts[node], expected[node]);
}

}  // namespace
}  // namespace heaproot::testing
