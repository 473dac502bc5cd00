#include <gtest/gtest.h>

#include "heapgraph/diff/memory_growth.h"
#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/native/block_owners.h"
#include "sampler/sampler.h"
#include "tests/support/built_malloc.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

/// Blocks of one size. Objects all have one type, and the same number as the block that they point at.
class SketchedBlocks {
 public:
  explicit SketchedBlocks(size_t count) : memory_(std::string(kSize * count + 8, '\0')), types_(count, 1) {
    for (size_t block = 0; block < count; ++block) blocks_.push_back({start_of(block), start_of(block + 1)});
  }

  void point(size_t from, size_t word, size_t to, Bytes offset = 0) {
    memory_.put(start_of(from) + 16 + 8 * word, start_of(to) + 16 + offset);
  }
  void hold(BlockId block) { pointers_.push_back({block, block, PointerKind::Field, true}); }

  /// The object, -1 for none, or -2 for the runtime.
  std::vector<int> owners(const NativeRoots& roots = {}) const {
    const BlockIndex index(blocks_);
    std::vector<int> found;
    for (const auto [kind, id] : find_block_owners(index, BlockGraph(memory_, index, {}), pointers_, types_, roots))
      found.push_back(kind == BlockOwner::Kind::Object   ? static_cast<int>(id)
                      : kind == BlockOwner::Kind::Nobody ? -1
                                                         : -2);
    return found;
  }

 private:
  static Address start_of(size_t block) { return FlatMemory::kStart + kSize * block; }

  static constexpr Bytes kSize = 2048;

  FlatMemory memory_;
  std::vector<AddressRange> blocks_;
  std::vector<ManagedPointer> pointers_;
  NarrowArray types_;
};

TEST(BlockOwners, TheNearestRootWinsAndAnObjectWinsTies) {
  SketchedBlocks blocks(6);
  blocks.hold(0);
  blocks.point(0, 0, 1);
  blocks.point(1, 0, 2);
  blocks.point(3, 0, 1);
  blocks.point(3, 1, 2);
  blocks.point(3, 2, 0);
  blocks.point(0, 1, 4, 40);
  blocks.point(0, 2, 5, static_cast<Bytes>(-16));
  EXPECT_EQ(blocks.owners({.anonymous = {{3, true}}}), (std::vector{0, 0, -2, -2, 0, -1}));
}

TEST(BlockOwners, AStrayWordInOneOfManyBuffersClaimsNothing) {
  SketchedBlocks blocks(61);
  for (BlockId block = 0; block < 30; ++block) {
    blocks.hold(block);
    blocks.point(block, 0, 30 + block);
  }
  blocks.point(7, 5, 60);
  const std::vector<int> owners = blocks.owners();
  EXPECT_EQ(owners[37], 7);
  EXPECT_EQ(owners[60], -1);
}

TEST(BlockOwners, ALoneBufferTakesNothingThatTheRuntimeLeadsTo) {
  SketchedBlocks blocks(5);
  blocks.hold(0);
  blocks.point(0, 100, 3);
  blocks.point(0, 101, 4);
  blocks.point(1, 0, 2);
  blocks.point(2, 0, 3);
  EXPECT_EQ(blocks.owners({.anonymous = {{1, true}}}), (std::vector{0, -2, -2, -2, 0}));
}

HeapGraph with_random_native(std::mt19937& random) {
  HeapGraph graph = random_graph(random, 60);
  graph.memory = MemoryAccount{.malloc = {.blocks_read = true}};
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (random() % 3 == 0) graph.native.push_back({node, 1, 1 + random() % 1000});
  }
  return graph;
}

TEST(NativeRetention, IsWhatANodeDominatesAndASampleKeepsItsSum) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    const HeapGraph graph = with_random_native(random);
    const DominatorTree tree(graph);
    std::vector<Bytes> expected(tree.top() + 1);
    for (const NativeHolding& holding : graph.native) {
      if (!tree.is_live(holding.node)) continue;
      for (NodeId node = holding.node; node != tree.top(); node = tree.parent(node)) expected[node] += holding.bytes;
      expected.back() += holding.bytes;
    }
    for (NodeId node = 0; node <= tree.top(); ++node) ASSERT_EQ(tree.retained_native()[node], expected[node]);
    const DominatorTree sampled(sample_graph(graph, 3, {}));
    EXPECT_EQ(sampled.retained_native()[sampled.top()], expected.back());
  }
}

HeapGraph bitmaps_and_orders(size_t count, bool knows_native) {
  GraphSketch sketch;
  const std::vector<NodeId> bitmaps = sketch.add_items("Shop.Bitmap", count, 30);
  sketch.add_static("Shop.Program.s_bitmaps", sketch.add_list(bitmaps));
  sketch.add_static("Shop.Program.s_orders", sketch.add_list(sketch.add_items("Shop.Order", count)));
  HeapGraph graph = sketch.build();
  if (!knows_native) return graph;
  graph.memory = MemoryAccount{.malloc = {.blocks_read = true}};
  for (const NodeId bitmap : bitmaps) graph.native.push_back({bitmap, 1, 50'000});
  return graph;
}

TEST(NativeGrowth, RanksRootsButLeavesTheirBytesManaged) {
  const auto diff = [](bool first_knows) {
    return diff_ownership(
        assign_graphs(2, [&](size_t heap) { return bitmaps_and_orders(10 + 90 * heap, heap > 0 || first_knows); }), {});
  };
  const GrowthDiff both = diff(true);
  const GrowthDiff one = diff(false);
  EXPECT_EQ(both.growth[0].name, "Shop.Program.s_bitmaps");
  EXPECT_EQ(both.growth[0].native_change(), 90 * 50'000);
  EXPECT_EQ(one.growth[0].name, "Shop.Program.s_orders");
  EXPECT_EQ(one.growth[1].bytes, both.growth[0].bytes);
  EXPECT_TRUE(one.growth[1].native.empty());
}

TEST(MemoryGrowth, TheReserveThatALeakBringsIsNotItsCause) {
  MemoryAccount last;
  last[MemoryPart::GcFree] = 100'000'000;
  EXPECT_EQ(explain_growth({{}, last}, 20'000'000, 0).cause, MemoryCause::Managed);
  EXPECT_EQ(explain_growth({{}, last}, 19'000'000, 0).cause, MemoryCause::GcReserve);
}

TEST(MemoryGrowth, ACauseMustBeMoreThanTheUsualSwings) {
  const auto cause = [](MemoryPart part, Bytes bytes) {
    const MemoryAccount first{.malloc = {.blocks_read = true}};
    MemoryAccount last = first;
    last[part] = bytes;
    return explain_growth({first, last}, static_cast<int64_t>(last[MemoryPart::GcLive]), 0).cause;
  };
  EXPECT_EQ(cause(MemoryPart::GcLive, 2'000'000), MemoryCause::Managed);
  EXPECT_EQ(cause(MemoryPart::MallocFree, 2'000'000), MemoryCause::None);
  EXPECT_EQ(cause(MemoryPart::MallocFree, 5'000'000), MemoryCause::MallocRetention);
  EXPECT_EQ(cause(MemoryPart::Images, 50'000'000), MemoryCause::None);
}

}  // namespace
}  // namespace heaproot::testing
