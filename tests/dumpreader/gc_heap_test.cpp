#include "dumpreader/clr/gc_heap.h"

#include <gtest/gtest.h>

namespace heaproot::testing {
namespace {

TEST(ObjectRuns, SkipAnAllocationContextEvenWhenItIsExactlyFull) {
  const auto runs = split_into_runs({{{0x1000, 0x2000}}}, {{0x1F00, 0x1FE8}, {}, {0x1400, 0x1400}}, {});
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[0].range.end, 0x1400);
  EXPECT_EQ(runs[1].range.start, 0x1418);
  EXPECT_EQ(runs[1].range.end, 0x1F00);
}

}  // namespace
}  // namespace heaproot::testing
