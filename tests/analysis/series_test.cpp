#include "analysis/heaps/series.h"

#include <gtest/gtest.h>

#include "analysis/queries/diff.h"

namespace heaproot::testing {
namespace {

constexpr const char* kFirstSnapshot = HEAPROOT_FIXTURES "/dumps/traced-before.hrsnap";
constexpr const char* kLastSnapshot = HEAPROOT_FIXTURES "/dumps/traced-after.hrsnap";

TEST(Series, ASingleInputIsLoadedOnceAndStandsForBothEnds) {
  int loads = 0;
  const Result<LoadedSeries> series = load_series({kLastSnapshot}, {}, {}, [&](size_t, const LoadedHeap&) { ++loads; });
  ASSERT_TRUE(series);
  EXPECT_EQ(loads, 1);
  const Series live = series->diff.live_bytes;
  EXPECT_GT(live.front(), 0);
  EXPECT_EQ(live, (Series{live.front(), live.front()}));
}

TEST(Series, EachPageOfADiffAccountsForTheWholeChange) {
  const auto page_of = [](Page page) { return diff_heaps({{kFirstSnapshot, kLastSnapshot}, {}, page}, {})->diff; };
  const GrowthDiff whole = page_of({});
  const GrowthDiff second = page_of({1, 1});
  ASSERT_EQ(second.growth.size(), 1);
  EXPECT_EQ(second.growth[0].name, whole.growth.at(1).name);
  int64_t sum = second.remainder_bytes;
  for (const auto* list : {&second.growth, &second.shrinkage, &second.look_alikes}) {
    for (const GrowthRoot& root : *list) sum += change_of(root.bytes);
  }
  EXPECT_EQ(sum, change_of(whole.live_bytes));
}

}  // namespace
}  // namespace heaproot::testing
