// What no trace at hand shows: context switches, and the corners of routes and percentiles.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "analysis/traces/time_profile.h"
#include "tests/support/built_traces.h"
#include "tests/support/scratch_folder.h"
#include "traces/requests/request_costs.h"
#include "traces/requests/request_events.h"

namespace heaproot::testing {
namespace {

TEST(KernelSamples, TimeOffTheProcessorGoesToTheStackAtWhichAThreadComesBack) {
  const ScratchFolder folder;
  const std::string path = folder.write("trace", switching_etl());
  const auto stacks_of = [&](bool wall_clock) {
    const TimeProfile profile = profile_time({path}, {.wall_clock = wall_clock}, {}).value();
    std::map<std::string, uint64_t> stacks;
    for (const auto& [frames, weight] : profile.stacks) {
      std::string text;
      for (const FrameId frame : frames) text += profile.names[frame] + ";";
      stacks[text] = weight.samples;
    }
    return stacks;
  };
  std::map<std::string, uint64_t> expected = {{"Shop.Cart.Add;[kernel];", 2}};
  EXPECT_EQ(stacks_of(false), expected);
  expected["Shop.Cart.Save;[kernel];"] = 25;
  EXPECT_EQ(stacks_of(true), expected);
}

TEST(Routes, NoValueStaysInOne) {
  using traces::route_of;
  EXPECT_EQ(route_of("/", ""), "/");
  EXPECT_EQ(route_of("/Orders/7/items/7/", "[order, 7],[item, 7]"), "/orders/{order}/items/{item}");
  EXPECT_EQ(route_of("/v2/a.b.txt", "[version, 2],[name, a.b],[type, txt]"), "/{version}/{name}{type}");
  EXPECT_EQ(route_of("/files/x/a/b", "[user, x],[path, a/b]"), "/files/{user}/{path}");
  EXPECT_EQ(route_of("/Home/Index", "[controller, Home],[action, Index],[id, ]"), "/home/index");
  EXPECT_EQ(route_of("/agenda", "[language, en]"), "/agenda") << "a default";
}

TEST(Durations, PercentilesAreWithinOnePercent) {
  std::mt19937_64 random(5);
  std::vector<traces::Nanoseconds> all;
  traces::DurationSummary summary;
  for (int count = 0; count < 5000; ++count)
    summary.add(all.emplace_back(static_cast<int64_t>(1000 + random() % (uint64_t{1} << (random() % 36)))));
  std::ranges::sort(all);
  for (const double share : {0.01, 0.5, 0.9, 0.99, 1.0}) {
    const auto exact = static_cast<double>(all[static_cast<size_t>(std::ceil(share * 5000)) - 1]);
    EXPECT_NEAR(static_cast<double>(summary.percentile(share)), exact, exact * 0.0101);
  }
}

}  // namespace
}  // namespace heaproot::testing
