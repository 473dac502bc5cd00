#include "dumpreader/native/malloc_heap.h"

#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "dumpreader/native/block_index.h"
#include "dumpreader/sources/live/live_process.h"
#include "tests/support/built_malloc.h"

namespace heaproot::testing {
namespace {

MallocHeap read_built(const BuiltMalloc& built) {
  return read_malloc_heap(built.memory, RangeSet({built.memory.range()}), {});
}

TEST(MallocHeap, FindsArenasAndMappedBlocks) {
  const MallocHeap heap = read_built(BuiltMalloc());
  EXPECT_EQ(heap.arenas, 2);
  EXPECT_EQ(heap.damaged_arenas, 0);
  // The main arena's last chunk lies before a fence, and so is in use.
  EXPECT_EQ(heap.blocks.size(), 2 * (BuiltMalloc::kBlocks + 1) + 2);
  EXPECT_EQ(heap.owned.bytes(), 3 * BuiltMalloc::kPage);
}

TEST(MallocHeap, ACorruptChunkLosesOnlyItsArena) {
  BuiltMalloc built;
  built.memory.put(BuiltMalloc::kFirstOfArena + 64 + 8, 0x4141414141414141);
  const MallocHeap heap = read_built(built);
  EXPECT_EQ(heap.damaged_arenas, 1);
  EXPECT_EQ(heap.unreadable.bytes(), BuiltMalloc::kPage);
  EXPECT_EQ(heap.blocks.size(), BuiltMalloc::kBlocks + 3);
  EXPECT_EQ(heap.blocks.front().start, BuiltMalloc::kFirstOfMain);
}

TEST(BlockIndex, AgreesWithASearchOfEveryBlock) {
  std::mt19937 random(1);
  std::vector<AddressRange> blocks;
  for (Address next = 4096; blocks.size() < 300; next = blocks.back().end) {
    next += random() % 50 == 0 ? 100 * kMiB : random() % 3 * 32;
    blocks.push_back({next, next + (Bytes{32} << random() % (random() % 20 == 0 ? 18 : 4))});
  }
  const BlockIndex index(blocks);
  for (const AddressRange near : blocks) {
    for (const Address address :
         {near.start - 1, near.start + 15, near.start + 16, near.start + 25, near.end - 1, near.end}) {
      const auto block = std::ranges::find_if(
          blocks, [&](AddressRange one) { return one.contains(address) && address >= one.start + kChunkHeader; });
      ASSERT_EQ(index.find(address).block, block == blocks.end() ? kNoBlock : block - blocks.begin());
      EXPECT_EQ(index.find(address).is_exact, address == near.start + 16);
    }
  }
}

// A sanitizer brings an allocator of its own.
#ifndef HEAPROOT_SANITIZED
// NOLINTBEGIN(*-no-malloc, *-owning-memory): malloc is what is tested.

struct MallocReport {
  std::array<void*, 3000> blocks;
  struct mallinfo2 figures;
};

/// Frees and allocates at random, in the main arena and in a thread's, and then stops.
[[noreturn]] void churn_and_stop(unsigned seed, MallocReport& report) {
  std::mt19937 random(seed);
  const auto churn = [&] {
    for (int step = 0; step < 10'000; ++step) {
      void*& block = report.blocks[random() % report.blocks.size()];
      std::free(block);
      const size_t size = 1 + random() % (size_t{16} << random() % (step % 100 == 0 ? 16 : 7));
      block = random() % 4 == 0    ? nullptr
              : random() % 20 == 0 ? std::aligned_alloc(64, align_up(size, 64))
                                   : std::malloc(size);
    }
  };
  std::thread(churn).join();
  churn();
  report.figures = ::mallinfo2();
  std::raise(SIGSTOP);
  std::_Exit(0);
}

TEST(MallocHeap, AgreesWithTheCLibraryAfterRandomUse) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    void* shared = ::mmap(nullptr, sizeof(MallocReport), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    auto& report = *static_cast<MallocReport*>(shared);
    const pid_t child = ::fork();
    if (child == 0) churn_and_stop(seed, report);
    ::waitpid(child, nullptr, WUNTRACED);
    const Result<Target> target = open_live_process(static_cast<uint32_t>(child));
    const MallocHeap heap =
        target ? read_malloc_heap(*target->memory, target->anonymous_memory(), target->glibc_variables())
               : MallocHeap();
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);

    EXPECT_EQ(heap.damaged_arenas, 0);
    EXPECT_EQ(heap.free.bytes(), report.figures.fordblks);
    EXPECT_EQ((heap.owned - heap.free).bytes(), report.figures.uordblks + report.figures.hblkhd);
    const BlockIndex index(heap.blocks);
    EXPECT_TRUE(std::ranges::all_of(report.blocks, [&](void* block) {
      return block == nullptr || index.find(reinterpret_cast<Address>(block)).block != kNoBlock;
    }));
    ::munmap(shared, sizeof(MallocReport));
  }
}

// NOLINTEND(*-no-malloc, *-owning-memory)
#endif

}  // namespace
}  // namespace heaproot::testing
