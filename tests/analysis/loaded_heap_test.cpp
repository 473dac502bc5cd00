#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <thread>

#include "analysis/heaps/heap_cache.h"
#include "analysis/heaps/object_values.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

constexpr const char* kOldSnapshot = HEAPROOT_FIXTURES "/dumps/shop-v1.hrsnap";
constexpr const char* kNewSnapshot = HEAPROOT_FIXTURES "/dumps/shop-v2.hrsnap";
constexpr int kRacers = 4;

void race(const std::function<void()>& task) {
  std::latch start(kRacers);
  std::vector<std::jthread> threads;
  for (int racer = 0; racer < kRacers; ++racer) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      task();
    });
  }
}

TEST(BuiltOnce, BuildsOnceForAllThreadsAndAgainAfterAFailure) {
  const BuiltOnce<int> value;
  EXPECT_THROW(value.get([]() -> int { throw std::bad_alloc(); }), std::bad_alloc);
  EXPECT_EQ(value.if_built(), nullptr);
  std::atomic<int> builds = 0;
  const auto build = [&] {
    const int number = ++builds;
    std::this_thread::yield();
    return number;
  };
  race([&] { EXPECT_EQ(value.get(build), 1); });
  EXPECT_EQ(builds, 1);
}

TEST(HeapCache, LoadsAFileOnceForAllThreads) {
  HeapCache cache(kGiB);
  std::atomic<int> loads = 0;
  const auto load = [&] {
    ++loads;
    return load_heap(kNewSnapshot, {});
  };
  race([&] { EXPECT_TRUE(cache.find_or_load(kNewSnapshot, {}, load)); });
  EXPECT_EQ(loads, 1);
}

TEST(HeapCache, ALoadHoldsUpNoOtherFileAndAFailureIsNotKept) {
  HeapCache cache(kGiB);
  const auto failing_load = [&]() -> Result<std::shared_ptr<LoadedHeap>> {
    std::jthread([&] { EXPECT_TRUE(load_heap(kOldSnapshot, {.cache = &cache})); }).join();
    return fail(ErrorCode::Io, "unreadable");
  };
  EXPECT_FALSE(cache.find_or_load(kNewSnapshot, {}, failing_load));
  EXPECT_TRUE(load_heap(kNewSnapshot, {.cache = &cache}));
}

TEST(LoadedHeap, InstancesAreThoseThatAScanFinds) {
  // Three blocks of ids: one type is dense, one is sparse, one has only a block's last id and one has none.
  constexpr NodeId kNodes = 140'000;
  HeapGraph graph;
  graph.types.resize(4);
  graph.allocate(kNodes, 0);
  std::mt19937 random(1);
  std::vector<std::vector<NodeId>> expected(graph.types.size());
  for (NodeId node = 0; node < kNodes; ++node) {
    graph.node_types.set(node, node == 65'535 ? 2 : random() % 50 == 0 ? 1 : 0);
    expected[graph.node_types[node]].push_back(node);
  }
  const LoadedHeap heap(std::move(graph), {});
  const Bytes before = heap.memory_bytes();
  for (TypeId type = 0; type < expected.size(); ++type) EXPECT_EQ(heap.instances_of(type).to_vector(), expected[type]);
  EXPECT_GT(heap.memory_bytes(), before);
}

class RepeatedWord final : public AddressSpace {
 public:
  explicit RepeatedWord(uint64_t word) : word_(word) {}

  size_t read(Address address, ByteBuffer out) const override {
    for (uint8_t& byte : out) byte = static_cast<uint8_t>(word_ >> (address++ % 8 * 8));
    return out.size();
  }
  std::vector<AddressRange> captured(AddressRange range) const override { return {range}; }

 private:
  uint64_t word_;
};

TEST(ObjectValues, AFieldHasTheSignAndWidthOfItsType) {
  GraphSketch sketch;
  const NodeId node = sketch.add("Shop.Order");
  const HeapGraph graph = sketch.build();
  const auto read = [&](const std::string& type, uint64_t word) {
    return ObjectValues(graph, RepeatedWord(word)).field(node, {"_field", type, 8});
  };
  EXPECT_EQ(read("SByte", 0x1FE), ScalarValue(int64_t{-2}));
  EXPECT_EQ(read("Byte", 0x1FE), ScalarValue(uint64_t{254}));
  EXPECT_EQ(read("Int32", 0x1'8000'0000), ScalarValue(int64_t{INT32_MIN}));
  EXPECT_EQ(read("Int64", UINT64_MAX), ScalarValue(int64_t{-1}));
  EXPECT_EQ(read("UInt64", UINT64_MAX), ScalarValue(uint64_t{UINT64_MAX}));
  EXPECT_EQ(read("Boolean", 0x100), ScalarValue(false));
  EXPECT_EQ(read("Single", 0x3FC0'0000), ScalarValue(1.5));
  EXPECT_EQ(read("struct", 0), std::nullopt);
  EXPECT_EQ(portable(read("IntPtr", 0x7f12'ab34'0018).value()), PortableValue(std::string("0x7f12ab340018")));
  EXPECT_EQ(portable(read("Single", 0xFF80'0000).value()), PortableValue(std::string("-Infinity")));
  EXPECT_EQ(portable(read("Double", UINT64_MAX).value()), PortableValue(std::string("NaN")));
}

}  // namespace
}  // namespace heaproot::testing
