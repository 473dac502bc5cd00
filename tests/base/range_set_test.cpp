#include "base/range_set.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace heaproot::testing {
namespace {

using AddressBits = std::bitset<100>;

AddressBits bits_of(const RangeSet& set) {
  AddressBits bits;
  for (size_t address = 0; address < bits.size(); ++address) bits[address] = set.contains(address);
  return bits;
}

TEST(RangeSet, AgreesWithSetsOfBits) {
  std::mt19937 random(1);
  const auto draw = [&] {
    std::vector<AddressRange> ranges(random() % 6);
    AddressBits bits;
    for (AddressRange& range : ranges) {
      range.start = random() % 80;
      range.end = range.start + random() % 20;
      for (Address address = range.start; address < range.end; ++address) bits.set(address);
    }
    return std::pair(RangeSet(ranges), bits);
  };
  for (int round = 0; round < 300; ++round) {
    const auto [left, left_bits] = draw();
    const auto [right, right_bits] = draw();
    EXPECT_EQ(bits_of(left | right), left_bits | right_bits);
    EXPECT_EQ(bits_of(left & right), left_bits & right_bits);
    EXPECT_EQ(bits_of(left - right), left_bits & ~right_bits);
    EXPECT_EQ((left | right).bytes(), (left_bits | right_bits).count());
  }
}

}  // namespace
}  // namespace heaproot::testing
