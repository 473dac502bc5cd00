#include <gtest/gtest.h>

#include "reports/gate/rules.h"
#include "reports/gate/sustained.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

/// Figures are in KB, with an object for each 100 bytes.
GrowthRoot root_of(const Series& kilobytes, RootTier tier = RootTier::Precise) {
  GrowthRoot root{.name = "A.b", .tier = tier, .path = {"static A.b"}};
  for (const uint64_t size : kilobytes) {
    root.bytes.push_back(size * 1000);
    root.objects.push_back(size * 10);
  }
  return root;
}

Course course_in_kb(const Series& kilobytes) { return course_of(root_of(kilobytes), kDefaultSustainedGrowth).course; }

TEST(SustainedGrowth, IsToldFromWarmUpPlateausAndWobble) {
  using enum Course;
  EXPECT_EQ(course_in_kb({0, 5, 10, 15, 20, 25}), Sustained);
  EXPECT_EQ(course_in_kb({0, 4, 8, 12, 16, 20}), Settled);
  EXPECT_EQ(course_in_kb({0, 9000, 9020, 9040, 9060, 9080}), Sustained);
  EXPECT_EQ(course_in_kb({1000, 2000, 4000, 4000, 8000, 8000}), Sustained);
  EXPECT_EQ(course_in_kb({0, 900, 1800, 2700, 3600, 3600}), Settled);
  EXPECT_EQ(course_in_kb({0, 900, 1800, 2700, 3600, 3610}), Settled);
  EXPECT_EQ(course_in_kb({0, 0, 0, 900, 900, 900}), Settled);
  EXPECT_EQ(course_in_kb({88, 88, 24, 96, 32, 104}), Settled);
  EXPECT_EQ(course_in_kb({0, 800, 1200, 1400, 1500, 1550}), Settled);
  EXPECT_EQ(course_in_kb({0, 800, 1360, 1750, 2020, 2210}), LevellingOff);
  EXPECT_EQ(course_in_kb({0, 0, 0, 0, 0, 900}), LateJump);
  EXPECT_EQ(course_in_kb({0, 256}), Settled);
  EXPECT_EQ(course_in_kb({0, 257}), Sustained);
}

TEST(SustainedGrowth, AnyStraightLineOverTheLimitIsALeakAndAnyLevelEndIsNot) {
  std::mt19937 random(5);
  for (int round = 0; round < 2000; ++round) {
    const uint64_t rate = 10 + random() % 5000;
    Series line = {random() % 100'000};
    for (size_t steps = 2 + random() % 12; steps > 0; --steps)
      line.push_back(line.back() + rate + random() % (rate / 4));
    ASSERT_EQ(course_in_kb(line), Course::Sustained) << round;
    line.insert(line.end(), 1 + random() % 4, line.back());
    ASSERT_EQ(course_in_kb(line), Course::Settled) << round;
  }
}

TEST(SustainedGrowth, EntriesShowWhatSpareCapacityHides) {
  GrowthRoot root = root_of({1000, 2000, 2000, 2000});
  EXPECT_EQ(course_of(root, 4000).course, Course::Settled);
  root.entries = {100, 120, 140, 160};
  EXPECT_EQ(course_of(root, 4000).course, Course::Sustained);
}

TEST(SustainedGrowth, AFewObjectsUnderStackWordsAreNoLeak) {
  GrowthRoot root = root_of({8, 16, 32, 48}, RootTier::Conservative);
  EXPECT_EQ(course_of(root, 4000).course, Course::Sustained);
  root.objects = {1, 2, 4, 6};
  EXPECT_EQ(course_of(root, 4000).course, Course::Settled);
}

TEST(Gate, ManySmallLeaksAddUp) {
  const GrowthRoot root = root_of({0, 3, 6, 9});
  const Limit limit = Budget().limits_in_force().front();
  EXPECT_EQ(check_each_root(limit, std::vector(10, &root), 3).outcome(), Outcome::Pass);
  EXPECT_EQ(check_each_root(limit, std::vector(11, &root), 3).outcome(), Outcome::Leak);
}

TEST(Gate, ABudgetWithinASamplesErrorBoundIsInconclusive) {
  GrowthRoot root = root_of({0, 100});
  root.error_bytes = 10'000;
  const auto outcome = [&](Bytes most) {
    return check_each_root({Limit::Scope::EachRoot, Limit::Quantity::Growth, "", most}, {&root}, 1).outcome();
  };
  EXPECT_EQ(outcome(89'999), Outcome::Leak);
  EXPECT_EQ(outcome(90'000), Outcome::Inconclusive);
  EXPECT_EQ(outcome(109'999), Outcome::Inconclusive);
  EXPECT_EQ(outcome(110'000), Outcome::Pass);
}

HeapSeries series_with_survivor_on_a_stack() {
  GraphSketch sketch;
  sketch.add_root(RootKind::Stack, RootTier::Conservative, "stack", {sketch.add("Shop.Cart")});
  return series_of_tree(file_graphs(2, [&](size_t) { return sketch.build(); }));
}

TEST(Gate, ASurvivorOnAStackIsCertainOnlyAfterACollection) {
  HeapSeries series = series_with_survivor_on_a_stack();
  const Budget budget{.limits = {{Limit::Scope::Type, Limit::Quantity::NoLive, "Cart"}}};
  EXPECT_EQ(judge(series, budget)->outcome(), Outcome::Inconclusive);
  series.collected = true;
  EXPECT_EQ(judge(series, budget)->outcome(), Outcome::Leak);
}

TEST(Gate, NoPartialInputPasses) {
  HeapSeries series = series_with_survivor_on_a_stack();
  EXPECT_EQ(judge(series, {})->outcome(), Outcome::Pass);
  series.warnings = {{"gc_in_progress", ""}};
  EXPECT_EQ(judge(series, {})->outcome(), Outcome::Inconclusive);
}

}  // namespace
}  // namespace heaproot::testing
