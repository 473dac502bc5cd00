#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "base/memory_limits.h"
#include "base/memory_need.h"
#include "base/narrow_array.h"
#include "base/pages.h"
#include "base/ranked_set.h"
#include "base/spill.h"

namespace heaproot::testing {
namespace {

TEST(NarrowArray, KeepsItsNumbersWhenALargerOneWidensIt) {
  std::mt19937 random(1);
  std::vector<uint32_t> expected(500);
  NarrowArray numbers(expected.size(), 256);
  for (const uint32_t largest : {0xFFU, 0x100U, 0xFFFFU, 0x10000U, UINT32_MAX}) {
    numbers.set(499, expected[499] = largest);
    for (int round = 0; round < 200; ++round) {
      const size_t index = random() % 499;
      numbers.set(index, expected[index] = static_cast<uint32_t>(random() % largest));
    }
    for (size_t index = 0; index < expected.size(); ++index) ASSERT_EQ(numbers[index], expected[index]);
    EXPECT_EQ(numbers.memory_bytes() / expected.size(), NarrowArray::bytes_each(uint64_t{largest} + 1));
  }
}

TEST(RankedSet, CountsTheMembersBelowEachNumber) {
  std::mt19937 random(2);
  Bitset bits(1000);
  for (int round = 0; round < 400; ++round) bits.set(random() % 1000);
  const RankedSet set(bits);
  std::vector<uint32_t> members;
  for (uint32_t number = 0; number < 1000; ++number) {
    ASSERT_EQ(set.rank(number), members.size());
    ASSERT_EQ(set.contains(number), bits.test(number));
    if (bits.test(number)) members.push_back(number);
  }
  std::vector<uint32_t> visited;
  set.for_each(45, 901, [&](uint32_t member) { visited.push_back(member); });
  std::erase_if(members, [](uint32_t member) { return member < 45 || member >= 901; });
  EXPECT_EQ(visited, members);
}

TEST(Spill, ArraysBeyondTheLimitAreZeroedAndKeepWhatIsWritten) {
  if (available_temporary_disk() < kGiB) GTEST_SKIP() << "the temporary folder is in memory";
  reset_memory_need(kMiB);
  require_memory(16 * kMiB);
  BulkArray<uint64_t> numbers(2 * kMiB);
  EXPECT_EQ(std::ranges::count(numbers, 0), numbers.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  release_file_pages(numbers.data(), numbers.size() * sizeof(uint64_t));
  EXPECT_EQ(std::accumulate(numbers.begin(), numbers.end(), uint64_t{0}), numbers.size() * (numbers.size() + 1) / 2);
  EXPECT_EQ(most_spilled(), 16 * kMiB);
  reset_memory_need();
  EXPECT_FALSE(spill_warning());
}

}  // namespace
}  // namespace heaproot::testing
