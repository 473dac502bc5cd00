// A real dump, with the memory that heaproot reads from it changed or removed at random.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "base/cursor.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/runtimes/open_heap.h"
#include "dumpreader/sources/elf_core.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/builder/target_input.h"
#include "heapgraph/dominators/dominator_tree.h"
#include "heapgraph/ownership/ownership_builder.h"
#include "tests/support/altered_memory.h"

namespace heaproot::testing {
namespace {

const Target& real_target() {
  static const Target kReal =
      open_elf_core(open_input_file(HEAPROOT_FIXTURES "/dumps/shop-before.core.zst", {}).value().file).value();
  return kReal;
}

std::unique_ptr<HeapInput> open_with(std::map<Address, uint8_t> flips, AddressRange hole,
                                     std::vector<AddressRange>* log = nullptr, Bytes missing_bytes = 0) {
  return open_target_input(altered_target(real_target(), std::move(flips), hole, log, missing_bytes), {"sample"}, {});
}

bool warns(const HeapInput& input, std::string_view code) {
  return std::ranges::count(input.warnings(), code, &Warning::code) > 0;
}

NodeId middle_quote(const HeapGraph& graph) {
  std::vector<NodeId> quotes;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (graph.type_of(node).name == "Shop.Quote") quotes.push_back(node);
  }
  return quotes.at(quotes.size() / 2);
}

TEST(DamagedDump, OneBadObjectLosesOnlyItselfAndSaysSo) {
  const HeapGraph whole = open_with({}, {})->graph().value();
  const NodeId quote = middle_quote(whole);
  const auto input = open_with({{whole.address_of(quote) + 3, 0x55}}, {});
  const HeapTotals totals = input->totals().value();
  EXPECT_EQ(totals.objects, whole.node_count() - 1);
  EXPECT_EQ(totals.unreadable_bytes, whole.sizes[quote]);
  EXPECT_EQ(input->graph().value().node_count(), whole.node_count() - 1);
  EXPECT_TRUE(warns(*input, "unreadable_heap"));
  EXPECT_TRUE(warns(*input, "dangling_references"));
}

TEST(DamagedDump, MissingPageIsNotReadAsZeros) {
  const HeapGraph whole = open_with({}, {})->graph().value();
  const Address page = align_down(whole.address_of(middle_quote(whole)), 4096);
  const auto input = open_with({}, {page, page + 4096});
  const HeapTotals totals = input->totals().value();
  EXPECT_GT(totals.objects, whole.node_count() - 4096 / 24);
  EXPECT_LT(totals.objects, whole.node_count());
  EXPECT_LT(totals.unreadable_bytes, 2 * 4096);
  EXPECT_TRUE(warns(*input, "unreadable_heap"));
}

TEST(DamagedDump, TypeWithAHugeBaseSizeGetsNoListOfReferences) {
  const HeapGraph graph = open_with({}, {})->graph().value();
  MemoryReader memory(*real_target().memory, 8);
  const Runtime runtime = find_runtime(real_target(), memory).value();
  const Address quote = memory.pointer(graph.address_of(middle_quote(graph))).value_or(0);
  const auto has_shape = [&](const Target& target) {
    return make_managed_heap(target, runtime, {}, {})->shapes.find(quote) != nullptr;
  };
  EXPECT_TRUE(has_shape(real_target()));
  EXPECT_FALSE(has_shape(altered_target(real_target(), {{quote + 7, 1}}, {}, nullptr, 0)));
}

TEST(DamagedDump, FieldsEndWithTheirListWhateverTheCountSays) {
  const HeapGraph graph = open_with({}, {})->graph().value();
  MemoryReader memory(*real_target().memory, 8);
  const RuntimeLayout layout = *find_runtime(real_target(), memory).value().layout;
  const MethodTables types(memory, layout);
  const MethodTable quote = types.read(memory.pointer(graph.address_of(middle_quote(graph))).value_or(0)).value();
  const Target damaged = altered_target(
      real_target(), {{quote.ee_class + layout.ee_class.instance_field_count + 1, 0x40}}, {}, nullptr, 0);
  MemoryReader damaged_memory(*damaged.memory, 8);
  EXPECT_EQ(types.instance_fields(quote).size(), 4);
  // What follows the list starts with the same MethodTable, and passes for one more.
  EXPECT_LE(MethodTables(damaged_memory, layout).instance_fields(quote).size(), 5);
}

TEST(DamagedDump, StackWithoutALimitTakesInNoOtherMemory) {
  MemoryReader memory(*real_target().memory, 8);
  const Runtime runtime = find_runtime(real_target(), memory).value();
  const auto stack_roots = [](const HeapGraph& graph) {
    size_t count = 0;
    for (const Root& root : graph.roots) count += root.kind == RootKind::Stack ? root.targets.size() : 0;
    return count;
  };
  const ManagedThread& main = runtime.threads.front();
  std::map<Address, uint8_t> flips;
  for (unsigned index = 0; index < 8; ++index)
    flips[main.address + runtime.layout->thread.stack_base + 8 + index] =
        static_cast<uint8_t>(main.stack.start >> 8 * index);
  EXPECT_EQ(stack_roots(open_with(flips, {})->graph().value()), stack_roots(open_with({}, {})->graph().value()));
}

TEST(DamagedDump, TypeWithoutItsEEClassKeepsItsObjects) {
  const auto whole = open_with({}, {});
  const HeapGraph graph = whole->graph().value();
  const auto pointer_at = [&](Address address) {
    std::array<uint8_t, 8> bytes{};
    whole->memory()->read(address, bytes);
    return load<Address>(bytes.data());
  };
  const Address ee_class = pointer_at(pointer_at(graph.address_of(middle_quote(graph))) + 40);
  const HeapGraph damaged = open_with({}, {ee_class, ee_class + 56})->graph().value();
  EXPECT_EQ(damaged.node_count(), graph.node_count());
  EXPECT_EQ(damaged.targets.size(), graph.targets.size());
}

TEST(DamagedDump, WithoutTheRuntimesVariablesTheSameObjectsAndHandlesAreFound) {
  const auto runtime = std::ranges::find_if(
      real_target().modules, [](const NativeModule& module) { return module.path.ends_with("libcoreclr.so"); });
  const auto input = open_with({}, runtime->range, nullptr, runtime->range.size());
  const HeapGraph salvaged = input->graph().value();
  const HeapGraph whole = open_with({}, {})->graph().value();
  EXPECT_TRUE(warns(*input, "salvaged"));
  EXPECT_EQ(salvaged.node_count(), whole.node_count());
  const auto strong_handles = [](const HeapGraph& graph) {
    const auto root = std::ranges::find(graph.roots, "strong handle", &Root::name);
    return root == graph.roots.end() ? std::set<NodeId>() : std::set(root->targets.begin(), root->targets.end());
  };
  EXPECT_EQ(strong_handles(salvaged), strong_handles(whole));
  EXPECT_EQ(DominatorTree(salvaged).live_objects(), salvaged.node_count());
}

TEST(DamagedDump, RandomDamageGivesAnErrorOrAConsistentGraph) {
  std::vector<AddressRange> read;
  ASSERT_TRUE(open_with({}, {}, &read)->graph());
  std::mt19937_64 random(6);
  int graphs = 0;
  for (int round = 0; round < 40; ++round) {
    std::map<Address, uint8_t> flips;
    for (int left = 1 << round % 14; left > 0; --left) {
      const AddressRange range = read[random() % read.size()];
      flips[range.start + random() % range.size()] = static_cast<uint8_t>(1 + random() % 255);
    }
    const auto graph =
        open_with(std::move(flips), round % 2 == 0 ? read[random() % read.size()] : AddressRange())->graph();
    if (!graph) continue;
    ++graphs;
    OwnershipBuilder builder(1, {});
    builder.add(0, *graph);
    Bytes filed = 0;
    for (const OwnerPath& place : builder.finish().paths) filed += place.measures.front().bytes;
    ASSERT_EQ(filed, DominatorTree(*graph).live_bytes()) << "round " << round;
  }
  EXPECT_GT(graphs, 20);
}

}  // namespace
}  // namespace heaproot::testing
