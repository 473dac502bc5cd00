#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "analysis/traces/allocation_sites.h"
#include "analysis/traces/counters.h"
#include "analysis/traces/event_listing.h"
#include "analysis/traces/event_names.h"
#include "analysis/traces/gc_summary.h"
#include "base/cursor.h"
#include "tests/support/built_traces.h"
#include "tests/support/scratch_folder.h"

namespace heaproot::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

TEST(EventNames, MatchThoseOfDumps) {
  const auto same = [](const char* in_event, const char* in_dump) {
    return type_match_key(respell_event_name(in_event)) == type_match_key(in_dump);
  };
  EXPECT_EQ(respell_event_name("N.Map`2[N.A[,],N.List`1[N.B]][]"), "N.Map<N.A[,], N.List<N.B>>[]");
  EXPECT_TRUE(same("Entry[System.Int32,Shop.Quote][]",
                   "System.Collections.Generic.Dictionary<System.Int32, Shop.Quote>+Entry[]"));
  EXPECT_TRUE(same("AsyncStateMachineBox`1[System.Int32,Shop.Cart+<SaveAsync>d__4]",
                   "System.AsyncTaskMethodBuilder<System.Int32>+AsyncStateMachineBox<Shop.Cart+<SaveAsync>d__4>"));
  EXPECT_TRUE(same("<>c__DisplayClass0_0", "Shop.Cart+<>c__DisplayClass0_0"));
  EXPECT_FALSE(same("Shop.Quote", "Other.Quote"));
  EXPECT_FALSE(same("Shop.Quote", "Shop.Quote[]"));
  EXPECT_FALSE(same("N.List`1[N.A]", "N.List<N.B>"));
}

TEST(CallTree, EachNodeIsItsOwnWeightAndItsChildren) {
  std::mt19937 random(5);
  WeightedStacks stacks;
  uint64_t total = 0;
  for (uint64_t amount = 1; amount <= 300; total += amount++) {
    std::vector<FrameId> frames(1 + random() % 5);
    for (FrameId& frame : frames) frame = static_cast<FrameId>(random() % 3);
    stacks[frames] += {amount, 1};
  }
  const std::vector<CallNode> nodes = call_tree(stacks, 0);
  std::vector<uint64_t> below(nodes.size());
  std::vector<std::vector<FrameId>> paths(nodes.size());
  for (size_t index = 1; index < nodes.size(); ++index) {
    below[nodes[index].parent] += nodes[index].total;
    paths[index] = paths[nodes[index].parent];
    paths[index].push_back(nodes[index].frame);
    EXPECT_EQ(nodes[index].self, stacks[paths[index]].amount);
  }
  EXPECT_EQ(nodes.front().total, total);
  for (size_t index = 0; index < nodes.size(); ++index) EXPECT_EQ(nodes[index].total, nodes[index].self + below[index]);
}

TEST(AllocationSites, TheApplicationsSampledTypesComeFirstUnderTheHeapsNames) {
  const AllocationIndex index({.types = {{{"System.String"}}, {{"Line"}}, {{"Shop.Order"}}}});
  const std::vector<std::string> held = {"System.String", "Shop.Order", "Shop.Unsampled", "Shop.Order+Line"};
  std::vector<std::string> pairs;
  for (const SampledTypeMatch& match : index.match_types(held)) pairs.push_back(match.name + " = " + match.type.name);
  EXPECT_THAT(pairs, ElementsAre("Shop.Order = Shop.Order", "Shop.Order+Line = Line", "System.String = System.String"));
}

TEST(ProcessChoice, TheBusiestIsTakenAndTheWarningNamesTheCallersOption) {
  TraceSubject subject{.counts = {{7, 2}, {9, 5}}};
  ASSERT_TRUE(choose_process({.process_option = "--trace-process"}, subject));
  EXPECT_EQ(subject.pid, 9U);
  EXPECT_THAT(subject.warnings, ElementsAre(Field(&Warning::message, ::testing::EndsWith("with --trace-process"))));
}

TEST(TracePages, HoldPartsOfTheWholeListAndKeepItsTotals) {
  ScratchFolder folder;
  const std::string path = folder.path("trace");
  std::ofstream(path, std::ios::binary) << allocating_etl();

  const Result<AllocationRanking> whole = rank_allocations({path}, {}, {});
  const Result<AllocationRanking> second = rank_allocations({path}, {.types = {1, 1}}, {});
  ASSERT_TRUE(whole && second);
  ASSERT_EQ(whole->listed.types.size(), 3U);
  EXPECT_THAT(second->listed.types, ElementsAre(Field(&AllocatedType::name, whole->listed.types[1].name)));
  EXPECT_EQ(second->total.amount, whole->total.amount);
  EXPECT_EQ(second->heaviest_type, whole->listed.types[0].name);

  std::vector<traces::Nanoseconds> times;
  const ListedEventSink note = [&](const ListedEvent& listed) -> Status {
    times.push_back(listed.event->time);
    return {};
  };
  ASSERT_TRUE(list_events(path, {}, note, {}));
  const std::vector<traces::Nanoseconds> all = std::exchange(times, {});
  ASSERT_GT(all.size(), 4U);
  const Result<EventCounts> counts = list_events(path, {.events = {2, 2}}, note, {});
  ASSERT_TRUE(counts);
  EXPECT_THAT(times, ElementsAre(all[2], all[3]));
  EXPECT_EQ(counts->matched, all.size());
  EXPECT_EQ(counts->later, all.size() - 4);
}

TEST(GcSummary, TheCourseOfTheHeapNeedsTheFitAndTheMinimumToAgree) {
  const auto course = [](const std::vector<Bytes>& sizes) {
    std::vector<traces::Collection> collections;
    for (const Bytes size : sizes) {
      collections.push_back({.generation = 2,
                             .start = std::ssize(collections) * 1'000'000'000,
                             .after = traces::GenerationSizes{0, 0, size}});
    }
    return full_collection_sizes(collections).value_or(FullCollectionSizes()).course;
  };
  using enum FullCollectionSizes::Course;
  EXPECT_EQ(course({100, 900}), Unknown);
  EXPECT_EQ(course({100, 101, 102}), Steady);
  EXPECT_EQ(course({100, 200, 300}), Growing);
  EXPECT_EQ(course({300, 200, 100}), Shrinking);
  EXPECT_EQ(course({100, 100, 100, 100, 100, 900}), Varying);
}

TEST(GcSummary, APageOfTheLongestPausesIsInTimeOrder) {
  using traces::Collection;
  const std::vector<Collection> collections = {
      {.number = 1, .pause = 20}, {.number = 2, .pause = 40}, {.number = 3}, {.number = 4, .pause = 30}};
  EXPECT_THAT(longest_pauses(collections, {1, 2}),
              ElementsAre(Field(&Collection::number, 1), Field(&Collection::number, 4)));
}

TEST(EventSearch, FindsWhatIsShownAtAnyDepth) {
  using enum traces::PayloadToken::Mark;
  const EventFields fields = {{"Url", std::string("/replaced")},
                              {"Item", OpenStruct},
                              {"Sizes", OpenArray},
                              {"", uint64_t{7}},
                              {"", 0.5},
                              {"", Close},
                              {"Gift", true},
                              {"", Close},
                              {"Url", std::string("/Cart")}};
  const auto finds = [&](std::string_view text) {
    return fields_contain(fields, text, [](double) { return std::string("half"); });
  };
  for (const char* text : {"cart", "url=/cart", "gift=true", "0=7", "1=half"}) EXPECT_TRUE(finds(text)) << text;
  for (const char* text : {"replaced", "url=/car", "sizes", "1=7"}) EXPECT_FALSE(finds(text)) << text;
}

TEST(Counters, OnlyChosenReadingsArePassedOn) {
  const traces::EventType type{.provider = "Shop",
                               .name = "EventCounters",
                               .fields = {{"Payload", traces::FieldType::Struct, 2},
                                          {"Name", traces::FieldType::Utf16},
                                          {"Increment", traces::FieldType::UInt32}}};
  const Result<CounterChoice> choice = parse_counter_choice("Shop[orders]");
  ASSERT_TRUE(choice);
  std::vector<CounterReading> readings;
  CounterReader reader(*choice, [&](CounterReading reading) { readings.push_back(std::move(reading)); });
  for (const char* name : {"orders", "refunds"})
    reader.on_event({.type = &type, .payload = as_bytes(TraceBytes().text(name).put(12, 4).bytes)});
  ASSERT_THAT(readings, ElementsAre(Field(&CounterReading::name, "orders")));
  EXPECT_EQ(readings[0].kind, CounterReading::Kind::Sum);
  EXPECT_EQ(readings[0].number(), 12);
  EXPECT_FALSE(readings[0].interval_seconds);
}

}  // namespace
}  // namespace heaproot::testing
