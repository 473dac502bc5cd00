// What the public files and the runtimes at hand do not show: compressed buffers, stacks under ETW, manifests, damage.
#include <gmock/gmock.h>

#include <random>

#include "analysis/traces/allocations.h"
#include "base/cursor.h"
#include "tests/support/built_traces.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/trace_bytes.h"
#include "traces/etl/xpress.h"

namespace heaproot::testing {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::Field;

std::string unpacked_xpress(std::string_view packed, size_t size) {
  std::vector<uint8_t> out(size);
  out.resize(traces::unpack_xpress(as_bytes(packed), out));
  return std::string(as_text(out));
}

TEST(Xpress, UnpacksTheExamplesOfItsSpecification) {
  const std::string alphabet = "abcdefghijklmnopqrstuvwxyz";
  EXPECT_EQ(unpacked_xpress("\x3f\0\0\0"s + alphabet, 100), alphabet);
  std::string repeated;
  for (int times = 0; times < 100; ++times) repeated += "abc";
  EXPECT_EQ(unpacked_xpress("\xff\xff\xff\x1f\x61\x62\x63\x17\0\x0f\xff\x26\x01"s, 400), repeated);
  EXPECT_EQ(unpacked_xpress("\xff\xff\xff\x7f\x61\x10\0"s, 400), "a") << "a match that starts before the output";
}

class TraceReaders : public ::testing::Test {
 protected:
  ScratchFolder folder;
  std::string path = folder.path("trace");
};

TEST_F(TraceReaders, NettraceEventsComeInTimeOrderAndGapsAreCounted) {
  const SeenTrace trace = read_trace_bytes(path, small_nettrace());
  ASSERT_TRUE(trace.facts);
  EXPECT_THAT(trace.events, ElementsAre(Field(&SeenEvent::payload, R"({"item":{"id":1}})"),
                                        Field(&SeenEvent::time, 20'000), Field(&SeenEvent::stack, "a stack!")));
  EXPECT_EQ(trace.facts->lost_events, 3U);
  EXPECT_FALSE(trace.facts->cut_off);
}

TEST_F(TraceReaders, EtlStacksFollowTheirThreadAndNameTheCodeOfTheirTime) {
  const SeenTrace trace = read_trace_bytes(path, allocating_etl());
  ASSERT_TRUE(trace.facts);
  EXPECT_TRUE(trace.facts->warnings().empty());
  EXPECT_TRUE(std::ranges::is_sorted(trace.events, {}, &SeenEvent::time));
  const Result<Allocations> found = read_allocations({path}, {});
  ASSERT_TRUE(found);
  std::map<std::string, std::string> methods;
  for (const AllocatedType& type : found->types)
    methods[type.name] = found->names[type.stacks.front().frames[type.stacks.front().blamed]];
  EXPECT_EQ(methods,
            (std::map<std::string, std::string>{
                {"Shop.Order", "Shop.Cart.Add"}, {"Shop.Line", "[no stack]"}, {"Shop.Note", "Shop.Cart.Clear"}}));
}

TEST_F(TraceReaders, EtlEventsAreDecodedByALaterManifestOrByThemselves) {
  const SeenTrace trace = read_trace_bytes(path, described_etl());
  ASSERT_EQ(trace.events.size(), 5U);
  EXPECT_EQ(trace.events[1].name, "Shop/Request/Start");
  EXPECT_EQ(trace.events[1].payload, R"({"url":"/cart","size":2,"body":"efbe"})");
  EXPECT_EQ(trace.events[2].name, "Shop/Basket");
  EXPECT_EQ(trace.events[2].payload, R"({"lines":[{"name":"a","gift":true},{"name":"b","gift":false}],"code":"0xff"})");
}

TEST_F(TraceReaders, EtlLossAndDamageAreReportedAndTheRestIsRead) {
  const std::string tick = etw_tick(1, 10, "Shop.Order");
  const SeenTrace trace = read_trace_bytes(path, etl_of({etw_buffer(tick + "rubbish!" + tick), etw_buffer(tick)}, 12));
  ASSERT_TRUE(trace.facts);
  EXPECT_EQ(trace.events.size(), 3U);
  EXPECT_THAT(trace.facts->warnings(),
              ElementsAre(Field(&Warning::code, "lost_events"), Field(&Warning::code, "damaged_trace")));
}

TEST_F(TraceReaders, EveryCutIsAnErrorOrAPartialAnswer) {
  for (const std::string& whole : {small_nettrace(), allocating_etl()}) {
    size_t events = 0;
    for (size_t size = 0; size < whole.size(); size += whole.size() - size > 40 ? 7 : 1) {
      const SeenTrace trace = read_trace_bytes(path, whole.substr(0, size));
      EXPECT_TRUE(!trace.facts || trace.facts->cut_off) << size;
      EXPECT_GE(trace.events.size(), std::exchange(events, trace.events.size())) << size;
    }
    EXPECT_EQ(events, read_trace_bytes(path, whole).events.size());
  }
}

// It is of most use under the sanitizers.
TEST_F(TraceReaders, RandomDamageGivesAnErrorOrEventsThatTheFactsCount) {
  std::mt19937 random(7);
  for (const std::string& whole : {small_nettrace(), allocating_etl(), described_etl()}) {
    for (int round = 0; round < 200; ++round) {
      std::string bytes = whole;
      for (int flips = 0; flips <= round % 4; ++flips) bytes[random() % bytes.size()] = static_cast<char>(random());
      const SeenTrace trace = read_trace_bytes(path, bytes);
      if (trace.facts) {
        EXPECT_LE(trace.events.size(), trace.facts->events);
      }
      EXPECT_EQ(read_allocations({path}, {}).has_value(), trace.facts.has_value());
    }
  }
}

}  // namespace
}  // namespace heaproot::testing
