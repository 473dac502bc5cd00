#include "dumpreader/native/jit_slabs.h"

#include <gtest/gtest.h>

#include "tests/support/built_malloc.h"

namespace heaproot::testing {
namespace {

TEST(JitSlabs, NeedTheirSizeAndAThreadOfTheRuntimeInTheirList) {
  constexpr Bytes kSlab = 64 * kKiB;
  constexpr Address kThread = 0x5000;
  constexpr Address kEndedThread = 0x6000;
  const auto start_of = [](Address slab) { return FlatMemory::kStart + slab * (kSlab + kChunkHeader) + kChunkHeader; };
  const std::vector<std::array<uint64_t, 3>> headers = {
      {start_of(1), kSlab, kEndedThread},
      {start_of(2), kSlab, kEndedThread},
      {0, kSlab, kThread},
      // Another allocator's ring of slabs, and a buffer that happens to mention a thread.
      {start_of(4), kSlab, kEndedThread},
      {start_of(3), kSlab, kEndedThread},
      {0, 100, kThread}};
  FlatMemory memory(std::string(start_of(headers.size()) - FlatMemory::kStart, '\0'));
  std::vector<AddressRange> blocks;
  for (const auto& header : headers) {
    const Address start = start_of(blocks.size());
    for (size_t word = 0; word < header.size(); ++word) memory.put(start + 8 * word, header[word]);
    blocks.push_back({start - kChunkHeader, start + kSlab});
  }

  std::vector<BlockId> found;
  for (const BlockPointer slab : find_jit_slabs(memory, BlockIndex(blocks), std::vector{ManagedThread{kThread}}))
    found.push_back(slab.block);
  EXPECT_EQ(found, (std::vector<BlockId>{2, 1, 0}));
}

}  // namespace
}  // namespace heaproot::testing
