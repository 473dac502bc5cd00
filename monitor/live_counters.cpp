#include "monitor/live_counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <thread>

#include "monitor/bounded_queue.h"
#include "reports/traces/counters_report.h"
#include "traces/nettrace/nettrace_reader.h"
#include "traces/runtime_events.h"

namespace heaproot {
namespace {

using ReadingQueue = BoundedQueue<CounterReading>;

/// Bounds the memory of a session without an end. An hour of System.Runtime fits.
constexpr size_t kMostReadingsKept = 100'000;
/// The readings of one interval arrive within this time of each other, and belong in one table.
constexpr std::chrono::milliseconds kGatheringTime(100);
/// The process's buffer for unsent events. Readings are few, so it need not be as large as for a recording.
constexpr Bytes kCounterBufferBytes = 16 * kMiB;

/// Takes the readings from the queue to the output, and counts them.
class CounterOutput {
 public:
  CounterOutput(RowStream* stream, const std::function<void(const Report&)>& show, CounterHistory& history)
      : stream_(stream), show_(show), history_(history) {}

  /// Returns once the queue is closed and empty, or the output has failed.
  Status drain(ReadingQueue& queue) {
    if (stream_ != nullptr) stream_->set_columns(counter_reading_columns());
    for (bool more = true; more;) {
      ReadingQueue::Batch batch = queue.take();
      if (stream_ == nullptr && !batch.is_last) gather_rest_of_interval(queue, batch);
      more = !batch.is_last;
      HR_CHECK(write(batch));
    }
    return {};
  }

 private:
  static void gather_rest_of_interval(ReadingQueue& queue, ReadingQueue::Batch& batch) {
    std::this_thread::sleep_for(kGatheringTime);
    ReadingQueue::Batch later = queue.take(false);
    std::ranges::move(later.items, std::back_inserter(batch.items));
    batch.dropped += later.dropped;
    batch.is_last = later.is_last;
  }

  Status write(ReadingQueue::Batch& batch) {
    history_.count += batch.items.size();
    history_.dropped += batch.dropped;
    if (batch.dropped > 0) show_(dropped_readings_report(batch.dropped));
    if (stream_ == nullptr && !batch.items.empty()) show_(latest_readings_report(batch.items));
    for (CounterReading& reading : batch.items) {
      history_.silent_providers.erase(reading.provider);
      if (stream_ != nullptr) {
        HR_CHECK(stream_->add(counter_reading_json(reading)));
      } else {
        keep(std::move(reading));
      }
    }
    return {};
  }

  void keep(CounterReading reading) {
    history_.kept.push_back(std::move(reading));
    if (history_.kept.size() <= kMostReadingsKept) return;
    history_.kept.pop_front();
    ++history_.forgotten;
  }

  RowStream* stream_;
  const std::function<void(const Report&)>& show_;
  CounterHistory& history_;
};

}  // namespace

Result<CounterHistory> watch_counters(const CountersQuery& query, RowStream* stream,
                                      const std::function<void(const Report&)>& show) {
  HR_TRY(choice, parse_counter_choice(query.counters));
  std::atomic<bool> output_ended = false;
  traces::SessionOptions options = query.session;
  options.rundown = false;
  options.buffer = kCounterBufferBytes;
  options.should_stop = [&] { return output_ended || (query.session.should_stop && query.session.should_stop()); };
  // Counters come at any level, and this one keeps out the source's other events.
  constexpr uint32_t kCritical = 1;
  const std::string interval =
      fmt::format("EventCounterIntervalSec={}", std::chrono::duration<double>(query.interval).count());
  CounterHistory history{.trace = {.pid = query.session.pid}};
  for (const auto& [provider, counters] : choice) {
    options.providers.push_back({provider, 0, kCritical, interval});
    history.silent_providers.insert(provider);
  }
  if (const std::vector<std::string> meters = chosen_meters(choice); !meters.empty()) {
    constexpr uint64_t kValues = 2;
    constexpr uint32_t kInformational = 4;
    // From .NET 8 on, tools that give this session the same interval and limits can listen together.
    options.providers.push_back(
        {std::string(traces::kMetricsProvider), kValues, kInformational,
         fmt::format(
             R"(SessionId=SHARED;Metrics="{}";RefreshInterval={};MaxTimeSeries=1000;MaxHistograms=100;ClientId=heaproot-{})",
             fmt::join(meters, ","), std::chrono::duration<double>(query.interval).count(),
             std::chrono::steady_clock::now().time_since_epoch().count())});
  }
  HR_TRY(session, traces::Session::start(std::move(options)));

  ReadingQueue queue(query.queue_capacity);
  std::future<Result<traces::TraceFacts>> reader = std::async(std::launch::async, [&] {
    const std::unique_ptr<ReadingQueue, void (*)(ReadingQueue*)> closer(&queue, [](auto* ended) { ended->close(); });
    CounterReader sink(choice, [&](CounterReading reading) { queue.push(std::move(reading)); });
    return traces::read_nettrace([&](ByteBuffer out) { return session.read(out); }, sink);
  });
  // If the output fails or throws, this stops the reader before the future's destructor waits for it.
  const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> stopper(&output_ended,
                                                                                 [](auto* flag) { *flag = true; });
  HR_CHECK(CounterOutput(stream, show, history).drain(queue));
  HR_TRY(facts, reader.get());
  history.trace.facts = std::move(facts);
  return history;
}

}  // namespace heaproot
