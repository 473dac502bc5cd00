// EventCounters: figures such as the size of the heap, which an EventSource publishes as one event each at a fixed
// interval; and the instruments of System.Diagnostics.Metrics, which one EventSource publishes for all meters.
// This picks their readings out of a stream of events.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/traces/process_trace.h"
#include "traces/payload.h"

namespace heaproot {

/// The names of counters, by provider. An empty set stands for all of the provider's.
using CounterChoice = std::map<std::string, std::set<std::string>>;

/// "System.Runtime,Other.Source[one-counter,another]", as for dotnet-counters.
Result<CounterChoice> parse_counter_choice(std::string_view text);

/// The meters among them. System.Runtime is both kinds with the same figures, so its meter is taken only for names that
/// start with "dotnet.".
std::vector<std::string> chosen_meters(const CounterChoice& choice);

struct CounterReading {
  /// Whether the value is the mean over the interval, what was added in it, the latest, or a histogram's percentile.
  enum class Kind : uint8_t { Mean, Sum, Last, Percentile };

  traces::Nanoseconds time = 0;
  std::string provider;
  std::string name;
  std::string display_name;
  std::string unit;
  Kind kind = Kind::Mean;
  /// These two have the type that the event gave them, since any EventSource can write one. Nothing if it lacks them.
  std::optional<traces::PayloadToken::Value> value;
  std::optional<traces::PayloadToken::Value> interval_seconds;
  /// Of an instrument: "http.route=/cart,http.response.status_code=200", and for a percentile ",percentile=95".
  std::string tags;

  /// The value, if it is a number.
  std::optional<double> number() const;
};

/// Passes on the readings of the chosen counters as they arrive. `choice` must outlive it.
class CounterReader final : public traces::EventSink {
 public:
  CounterReader(const CounterChoice& choice, std::function<void(CounterReading)> sink)
      : choice_(choice), sink_(std::move(sink)) {}

  /// Sorting by time would hold each reading back until the next interval.
  Needs needs() const override { return {.time_order = false}; }
  bool wants(const traces::EventType& type) override;
  void on_event(const traces::Event& event) override;

 private:
  void on_instrument(const traces::Event& event);
  bool is_chosen(const std::string& provider, const std::string& name) const;

  const CounterChoice& choice_;
  std::function<void(CounterReading)> sink_;
};

/// What is known at the end of a session.
struct CounterHistory {
  TraceSubject trace;
  /// The readings that reached the output.
  uint64_t count = 0;
  /// Those that did not, because it was too slow.
  uint64_t dropped = 0;
  /// The latest readings, oldest first. Empty if they were streamed.
  std::deque<CounterReading> kept;
  /// How many earlier ones gave way to them.
  uint64_t forgotten = 0;
  /// The chosen providers of which no reading came.
  std::set<std::string> silent_providers;
};

}  // namespace heaproot
