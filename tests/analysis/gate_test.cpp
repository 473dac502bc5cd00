#include <gtest/gtest.h>

#include "analysis/gate/rules.h"
#include "analysis/gate/sustained.h"
#include "tests/support/graph_sketch.h"

namespace heaproot::testing {
namespace {

/// Figures are in KB, with an object for each 100 bytes.
GrowthRoot root_of(const Series& kilobytes, RootTier tier = RootTier::Precise) {
  GrowthRoot root{.name = "A.b", .tier = tier, .shape = &shapes::kList};
  for (const uint64_t size : kilobytes) {
    root.bytes.push_back(size * 1000);
    root.objects.push_back(size * 10);
  }
  return root;
}

TEST(SustainedGrowth, AFewObjectsUnderStackWordsAreNoLeak) {
  GrowthRoot root = root_of({8, 16, 32, 48}, RootTier::Conservative);
  EXPECT_EQ(sustained_growth_of(root, 4000).course, Course::Sustained);
  root.objects = {1, 2, 4, 6};
  EXPECT_EQ(sustained_growth_of(root, 4000).course, Course::Settled);
}

TEST(SustainedGrowth, StaleBuffersOnMoreStacksAreNoLeakButOneThatGrowsIs) {
  GrowthRoot root = root_of({5, 100, 200, 300, 400}, RootTier::Conservative);
  root.shape = &shapes::kInFlight;
  root.objects = {10, 11, 12, 14, 15};
  EXPECT_EQ(sustained_growth_of(root, 4000).course, Course::Settled);
  root.objects = {1, 1, 1, 1, 1};
  EXPECT_EQ(sustained_growth_of(root, 4000).course, Course::Sustained);
}

Outcome outcome_of_threads(const Series& own, const Series& pool) {
  HeapSeries series = series_of_tree(assign_graphs(own.size(), [](size_t) { return GraphSketch().build(); }));
  std::vector<MemoryAccount> accounts;
  for (size_t heap = 0; heap < own.size(); ++heap)
    accounts.push_back({.threads = {{"Shop.Poller", own[heap]}, {std::string(kPoolThreads), pool[heap]}}});
  series.memory = explain_growth(accounts, 0, 0);
  return judge(series, {})->outcome();
}

TEST(Gate, TheRuntimesOwnBlocksGetRoomOnlyWhileTheJitIsAtWork) {
  const auto outcome = [](Bytes code_a_round, Bytes blocks_a_round) {
    HeapSeries series = series_of_tree(assign_graphs(5, [](size_t) { return GraphSketch().build(); }));
    std::vector<MemoryAccount> accounts(5);
    for (size_t heap = 0; heap < accounts.size(); ++heap) {
      accounts[heap].malloc = {.blocks_read = true, .used = heap * blocks_a_round};
      accounts[heap][MemoryPart::LoadedCode] = heap * code_a_round;
    }
    series.memory = explain_growth(accounts, 0, 0);
    return judge(series, {})->outcome();
  };
  EXPECT_EQ(outcome(300'000, 2'000'000), Outcome::Pass);
  EXPECT_EQ(outcome(0, 2'000'000), Outcome::Leak);
  EXPECT_EQ(outcome(300'000, 15'000'000), Outcome::Leak);
}

TEST(Gate, ThreadsAreALeakIfEachLateRoundAddsSomeOutsideThePool) {
  EXPECT_EQ(outcome_of_threads({1, 2, 3, 4, 5}, {4, 4, 4, 4, 4}), Outcome::Leak);
  EXPECT_EQ(outcome_of_threads({1, 1, 1, 1, 1}, {4, 8, 12, 16, 20}), Outcome::Pass);
  EXPECT_EQ(outcome_of_threads({1, 5, 8, 8, 9}, {4, 4, 4, 4, 4}), Outcome::Pass);
  EXPECT_EQ(outcome_of_threads({1, 2, 3}, {4, 4, 4}), Outcome::Inconclusive);
  EXPECT_EQ(outcome_of_threads({1, 20}, {4, 4}), Outcome::Pass);
  EXPECT_EQ(outcome_of_threads({1, 21}, {4, 4}), Outcome::Leak);
}

TEST(SustainedGrowth, TwoHeapsNeedMoreThanAOneOff) {
  EXPECT_EQ(sustained_growth_of(root_of({0, 256}), 4000).course, Course::Settled);
  EXPECT_EQ(sustained_growth_of(root_of({0, 257}), 4000).course, Course::Sustained);
}

TEST(Gate, ManySmallLeaksAddUp) {
  const GrowthRoot root = root_of({0, 3, 6, 9});
  const Limit limit = Budget().limits_in_force().front();
  EXPECT_EQ(check_each_root(limit, std::vector(10, &root), 3).outcome(), Outcome::Pass);
  EXPECT_EQ(check_each_root(limit, std::vector(11, &root), 3).outcome(), Outcome::Leak);
}

TEST(Gate, FieldsThatEachGrowOnceNeedMoreRounds) {
  const std::array roots = {root_of({0, 50, 50, 50}), root_of({0, 0, 50, 50}), root_of({0, 0, 0, 50})};
  EXPECT_EQ(check_each_root(Budget().limits_in_force().front(), {roots.data(), &roots[1], &roots[2]}, 3).outcome(),
            Outcome::Inconclusive);
}

TEST(Gate, GrowthThatMovesBetweenStackWordsIsALeak) {
  const GrowthRoot first = root_of({30, 0, 130, 0}, RootTier::Conservative);
  const GrowthRoot second = root_of({0, 80, 0, 180}, RootTier::Conservative);
  const Limit limit = Budget().limits_in_force().front();
  EXPECT_EQ(check_each_root(limit, {&second}, 3).outcome(), Outcome::Pass);
  EXPECT_EQ(check_each_root(limit, {&first, &second}, 3).outcome(), Outcome::Leak);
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
  return series_of_tree(assign_graphs(2, [&](size_t) { return sketch.build(); }));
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

/// One finding, of which `_rows` holds 100 KB a round and `_index` 3 KB.
Outcome outcome_of_session(std::vector<Allowance> allowances) {
  const HeapSeries series = series_of_tree(assign_graphs(4, [](size_t round) {
    GraphSketch heap;
    const NodeId writer = heap.add("App.Writer");
    heap.add_static("App.Program.s_writer", writer);
    const NodeId session = heap.add_under(writer, "_session", "Lib.Session");
    heap.refer(session, "_rows", heap.add_list(heap.add_items("Lib.Row", 100 * (round + 1))));
    heap.refer(session, "_index", heap.add_list(heap.add_items("Lib.Key", 3 * (round + 1))));
    return heap.build();
  }));
  EXPECT_EQ(series.diff.growth.size(), 1);
  return judge(series, {.allowances = std::move(allowances)})->outcome();
}

TEST(Gate, AnAllowanceForASmallPartOfAFindingDoesNotExcuseTheRest) {
  EXPECT_EQ(outcome_of_session({{.path = "Lib.Session._index"}}), Outcome::Leak);
  EXPECT_EQ(outcome_of_session({{.path = "Lib.Session._index"}, {.path = "Lib.Session._rows"}}), Outcome::Pass);
}

TEST(Gate, LimitsOfDifferentKindsOnOneFindingAddUp) {
  const auto outcome = [](Bytes rows) {
    return outcome_of_session({{.path = "Lib.Session._rows", .max_growth = rows},
                               {.path = "Lib.Session._index", .max_growth_per_round = 4000}});
  };
  EXPECT_EQ(outcome(300'000), Outcome::Leak);
  EXPECT_EQ(outcome(310'000), Outcome::Pass);
}

}  // namespace
}  // namespace heaproot::testing
