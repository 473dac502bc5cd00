#include "heapgraph/diff/trend.h"

#include <gtest/gtest.h>

#include <random>

namespace heaproot::testing {
namespace {

Series from_kilobytes(Series series) {
  for (uint64_t& size : series) size *= 1000;
  return series;
}

Course course_in_kb(const Series& kilobytes, const Series& entries = {}) {
  return judge_course(from_kilobytes(kilobytes), entries, kDefaultSustainedGrowth).course;
}

TEST(Trend, GrowthIsToldFromWarmUpPlateausAndWobble) {
  using enum Course;
  const std::vector<std::tuple<Series, Course, Trend>> cases = {
      {{0, 5, 10, 15, 20, 25}, Sustained, Trend::Steady},
      {{0, 4, 8, 12, 16, 20}, Settled, Trend::Steady},
      {{0, 9000, 9020, 9040, 9060, 9080}, Sustained, Trend::Steady},
      {{1000, 2000, 4000, 4000, 8000, 8000}, Sustained, Trend::Steady},
      {{0, 900, 1800, 2700, 3600, 3600}, Settled, Trend::Plateau},
      {{0, 900, 1800, 2700, 3600, 3610}, Settled, Trend::Plateau},
      {{0, 0, 0, 900, 900, 900}, Settled, Trend::Plateau},
      {{0, 800, 1200, 1400, 1500, 1550}, Settled, Trend::Plateau},
      {{172, 266, 355, 415, 407, 424}, LateJump, Trend::Irregular},
      {{1, 3, 8, 87, 90, 176}, LateJump, Trend::Irregular},
      {{10, 30, 80, 870, 900, 1760}, Sustained, Trend::Steady},
      {{0, 18, 34, 34, 80, 135}, LateJump, Trend::Irregular},
      {{88, 88, 24, 96, 32, 104}, Settled, Trend::Irregular},
      {{100, 900, 50, 400}, Settled, Trend::Irregular},
      {{0, 800, 1360, 1750, 2020, 2210}, LevellingOff, Trend::Irregular},
      {{7, 5, 9, 9, 65, 83}, LateJump, Trend::Irregular},
      {{0, 100, 200, 200, 300, 400}, Sustained, Trend::Steady},
      {{1000, 2000, 3000, 1000, 2000, 3000}, Restarted, Trend::Irregular},
      {{406, 415, 423, 406, 415, 423}, Settled, Trend::Irregular},
      {{0, 0, 0, 23500}, LateJump, Trend::Irregular},
  };
  for (const auto& [series, course, trend] : cases) {
    EXPECT_EQ(course_in_kb(series), course) << ::testing::PrintToString(series);
    EXPECT_EQ(trend_of(from_kilobytes(series)), trend) << ::testing::PrintToString(series);
  }
}

TEST(Trend, SmallGrowthHasTheSameShapes) {
  EXPECT_EQ(trend_of({0, 9000, 9020, 9040, 9060, 9080}), Trend::Steady);
  EXPECT_EQ(trend_of({0, 0, 0, 23500}), Trend::Irregular);
  EXPECT_EQ(trend_of({0, 9000, 9002, 9004, 9006}), Trend::Plateau);
  EXPECT_EQ(trend_of({0, 9000}), Trend::Unknown);
}

TEST(Trend, AnyStraightLineOverTheLimitIsSustainedAndAnyLevelEndIsNot) {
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

TEST(Trend, EntriesShowWhatSpareCapacityHides) {
  const Series bytes = {1000, 2000, 2000, 2000};
  EXPECT_EQ(course_in_kb(bytes), Course::Settled);
  EXPECT_EQ(course_in_kb(bytes, {100, 120, 140, 160}), Course::Sustained);
  EXPECT_EQ(trend_of(from_kilobytes(bytes), {100, 120, 140, 160}), Trend::Steady);
}

TEST(Trend, AFewEntriesAfterAQuickFillNeedMoreRounds) {
  const Series bytes = {197, 295, 406, 411, 420, 425};
  EXPECT_EQ(course_in_kb(bytes, {46, 69, 95, 96, 98, 99}), Course::LateJump);
  EXPECT_EQ(course_in_kb(bytes, {460, 690, 950, 960, 980, 990}), Course::Sustained);
  EXPECT_EQ(course_in_kb({0, 5, 10, 15}, {0, 1, 2, 3}), Course::Sustained);
}

TEST(Trend, TheWordNeverContradictsTheCourse) {
  std::mt19937 random(7);
  std::map<Course, int> seen;
  for (int round = 0; round < 5000; ++round) {
    Series series = {10'000'000};
    for (size_t steps = 2 + random() % 7; steps > 0; --steps)
      series.push_back(series.back() + (random() % (1U << 22) >> random() % 12) - random() % 3000);
    const Course course = judge_course(series, {}, kDefaultSustainedGrowth).course;
    ++seen[course];
    if (course == Course::Settled) continue;
    ASSERT_EQ(trend_of(series), course == Course::Sustained ? Trend::Steady : Trend::Irregular) << round;
  }
  EXPECT_EQ(seen.size() - seen.count(Course::Restarted), 4);
}

}  // namespace
}  // namespace heaproot::testing
