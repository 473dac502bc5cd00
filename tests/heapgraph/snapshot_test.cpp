#include "heapgraph/snapshot/snapshot.h"

#include <gtest/gtest.h>

#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "heapgraph/snapshot/graph_blocks.h"
#include "sampler/sampler.h"
#include "tests/support/graph_sketch.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

auto rows_of(const HeapGraph& graph) {
  std::vector<std::vector<uint64_t>> rows;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    auto& row =
        rows.emplace_back(std::vector<uint64_t>{graph.node_types[node], graph.sizes[node], graph.address_of(node),
                                                graph.count_of(node), graph.entry_count(node).value_or(7)});
    for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge)
      row.insert(row.end(), {graph.targets[edge], graph.labels[edge], graph.weight_of(edge)});
  }
  for (const Root& root : graph.roots) rows.emplace_back(root.targets.begin(), root.targets.end());
  return rows;
}

TEST(Snapshot, GivesBackRandomGraphsAndSamples) {
  std::mt19937 random(9);
  for (int round = 0; round < 100; ++round) {
    HeapGraph graph = random_graph(random, 200);
    if (round % 2 == 1) graph = sample_graph(graph, 20, {});
    const HeapGraph back = unpack_graph(pack_graph(graph, {}), kSnapshotVersion, {}).value();
    ASSERT_EQ(rows_of(back), rows_of(graph));
    ASSERT_TRUE(back.types == graph.types);
  }
}

TEST(Snapshot, EveryFlippedByteAndEveryCutIsRefused) {
  const ScratchFolder folder;
  std::mt19937 random(10);
  ASSERT_TRUE(write_snapshot_file({.graph = random_graph(random, 20)}, folder.path("whole"), {}));
  ASSERT_TRUE(open_heap_input(folder.path("whole"), {}));
  const std::string whole = read_whole(folder.path("whole"));
  for (size_t position = 8; position < whole.size(); ++position) {
    std::string flipped = whole;
    flipped[position] ^= 4;
    ASSERT_FALSE(open_heap_input(folder.write("damaged", flipped), {})) << position;
    ASSERT_EQ(open_heap_input(folder.write("damaged", whole.substr(0, position)), {}).error().code,
              ErrorCode::Truncated);
  }
}

TEST(Snapshot, NonsenseBehindGoodChecksumsIsRefusedOrSafeToAnalyse) {
  std::mt19937 random(11);
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    std::vector<PackedBlock> blocks = pack_graph(sample_graph(random_graph(random, 60), 10, {}), {});
    PackedBlock& block = blocks[random() % blocks.size()];
    std::vector<uint8_t> content;
    ASSERT_TRUE(block.unpack(content));
    content[random() % content.size()] = static_cast<uint8_t>(random());
    block = PackedBlock::pack(content);
    const Result<HeapGraph> graph = unpack_graph(blocks, kSnapshotVersion, {});
    refused += static_cast<int>(!graph);
    if (!graph) continue;
    const DominatorTree tree(*graph);
    const BulkArray<OwnerPathId> places = OwnershipBuilder(1, {}).add(0, *graph);
    for (NodeId node = 0; node < graph->node_count(); ++node) ASSERT_EQ(places[node] != kTopPath, tree.is_live(node));
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace heaproot::testing
