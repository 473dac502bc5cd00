#include <gmock/gmock.h>

#include <random>

#include "analysis/traces/event_filter.h"
#include "base/cursor.h"
#include "dumpreader/sources/live/refusal.h"
#include "tests/support/trace_bytes.h"
#include "traces/encoding.h"
#include "traces/event_queue.h"
#include "traces/ipc/providers.h"

namespace heaproot::testing {
namespace {

traces::Guid activity_of(std::vector<uint8_t> path, uint32_t pid) {
  path.resize(12);
  const uint32_t sum = 0x599D99AD + load<uint32_t>(path.data()) + load<uint32_t>(&path[4]) + load<uint32_t>(&path[8]);
  return Cursor(as_bytes(TraceBytes().raw(as_text(path)).put(sum ^ pid, 4).bytes)).read<traces::Guid>();
}

TEST(Activities, PathsHoldSmallAndLargeNumbers) {
  EXPECT_EQ(traces::activity_name(activity_of({0x16, 0xA0}, 42), 42), "//1/6/10");
  EXPECT_EQ(traces::activity_name(activity_of({0x1C, 60, 0x20}, 0), 42), "//1/60/2");
  EXPECT_EQ(traces::activity_name(activity_of({0x11, 0xC3, 0xE8, 0x1D, 0x10, 0x27}, 42), 42), "//1/1/1000/1/10000");
  EXPECT_EQ(traces::activity_name(activity_of({0x11, 0xBC, 5}, 42), 42), "//1/1$5");
  const traces::Guid foreign = activity_of({0x16}, 43);
  EXPECT_EQ(traces::parse_guid(traces::activity_name(foreign, 42)), foreign);
}

TEST(Activities, APrefixEndsAtAStepOfThePath) {
  const auto passes = [](const char* prefix, std::vector<uint8_t> path) {
    return EventFilter{.activity = prefix}.matches(traces::Event{.activity = activity_of(std::move(path), 0)});
  };
  EXPECT_TRUE(passes("//1/6", {0x16}));
  EXPECT_TRUE(passes("//1/6/", {0x16, 0x20}));
  EXPECT_FALSE(passes("//1/6", {0x1C, 60}));
  EXPECT_FALSE(passes("//1/6", {0x10}));
}

TEST(EventOrder, TheQueueSortsStablyWhateverIsDeliveredOnTheWay) {
  std::mt19937 random(3);
  std::vector<std::pair<traces::Nanoseconds, std::string>> pushed;
  decltype(pushed) delivered;
  traces::EventQueue queue([&](traces::StoredEvent& stored) {
    delivered.emplace_back(stored.event().time, as_text(stored.event().payload));
  });
  for (int index = 0; index < 2000; ++index) {
    const auto& [time, payload] = pushed.emplace_back(index / 4 + random() % 50, std::to_string(index));
    queue.push({.time = time, .payload = as_bytes(payload)});
    if (random() % 10 == 0) queue.deliver_until(index / 4);
  }
  queue.deliver_all();
  std::ranges::stable_sort(pushed, {}, [](const auto& event) { return event.first; });
  EXPECT_EQ(delivered, pushed);
}

TEST(Providers, TakeTheSyntaxOfDotnetTraceAndPerfView) {
  using ::testing::FieldsAre;
  const auto parsed =
      traces::parse_providers(R"(*My-Shop:::@StacksEnabled=true, A:0x1F:Warning:k="a,b;c:d";n=1,A:20:4)");
  ASSERT_TRUE(parsed);
  EXPECT_THAT(
      traces::combine_providers(*parsed),
      ::testing::ElementsAre(FieldsAre("My-Shop", UINT64_MAX, 5, ""), FieldsAre("A", 0x3F, 4, R"(k="a,b;c:d";n=1)"),
                             FieldsAre("System.Threading.Tasks.TplEventSource", 0x80, 4, "")));
  for (const char* wrong : {"", "*", "A:xyz", "A:1:6", "A,,B"}) EXPECT_FALSE(traces::parse_providers(wrong)) << wrong;
}

TEST(Channel, ARefusalToAttachPointsToIt) {
  EXPECT_EQ(explain_refusal({.pid = 7, .yama_scope = 1}).hints.back().command,
            "heaproot collect -p 7 -o app.hrsnap --via ipc");
}

TEST(EventNames, AProgramIsNamedWithoutItsArguments) {
  EXPECT_EQ(traces::program_of(R"("C:\Program Files\dotnet\dotnet.exe" exec "C:\My App\Shop.dll" --key x.dll)"),
            "Shop");
  EXPECT_EQ(traces::program_of("/app/Shop --password secret.dll"), "Shop");
}

}  // namespace
}  // namespace heaproot::testing
