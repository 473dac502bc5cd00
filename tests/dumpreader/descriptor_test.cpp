#include "dumpreader/contracts/descriptor.h"

#include <gmock/gmock.h>

namespace heaproot {
namespace {

using ::testing::Pair;
using ::testing::UnorderedElementsAre;

TEST(Descriptor, EverySpellingOfAValueIsRead) {
  const std::vector<Address> pointers = {0x1000, 0x2000};
  const ContractDescriptor read = parse_descriptor(R"({"baseline": "empty", "contracts": {"Thread": 1, "GC": "c1"},
      "types": {"Thread": {"!": 64, "Id": [16, "uint32"], "State": "0x20"}},
      "globals": {"Store": [[1], "pointer"], "Bare": [0], "Beyond": [2], "Size": "24", "Version": ["11", "string"]}})",
                                                   pointers)
                                      .value_or(ContractDescriptor());
  EXPECT_THAT(read.contracts, UnorderedElementsAre(Pair("Thread", "1"), Pair("GC", "c1")));
  EXPECT_THAT(read.numbers, UnorderedElementsAre(Pair("sizeof(Thread)", 64), Pair("Thread.Id", 16),
                                                 Pair("Thread.State", 32), Pair("Size", 24)));
  EXPECT_THAT(read.variables, UnorderedElementsAre(Pair("Store", 0x2000), Pair("Bare", 0x1000)));
  EXPECT_THAT(read.strings, UnorderedElementsAre(Pair("Version", "11")));
}

TEST(Descriptor, OneThatBuildsOnABaselineIsNotRead) {
  EXPECT_TRUE(parse_descriptor(R"({"baseline": "empty"})", {}));
  EXPECT_FALSE(parse_descriptor(R"({"baseline": "net12/linux-x64"})", {}));
}

}  // namespace
}  // namespace heaproot
