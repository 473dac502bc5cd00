// What a request cost, or all those of a route.
#pragma once

#include <array>

#include "traces/allocation_samples.h"

namespace heaproot::traces {

/// What a request is doing. If its parts do several things at once, the first of them counts.
enum class RequestState : uint8_t { Gc, Lock, Database, Http, Running, Waiting };
inline constexpr size_t kRequestStates = 6;

struct RequestCosts {
  /// By state. They add up to the wall-clock time.
  std::array<Nanoseconds, kRequestStates> time{};
  /// By the name of the type in UTF-16.
  std::map<std::string, StackWeights> allocations;
  /// Each amount of these two is in nanoseconds.
  StackWeights lock_waits;
  /// By Database or Http, and the SQL or the URL. That is empty for all beyond the first 200.
  std::map<std::pair<RequestState, std::string>, Weight> calls;

  void add_call(RequestState kind, const std::string& text, Weight weight);
  RequestCosts& operator+=(const RequestCosts& other);
  Bytes allocated() const;
};

/// Percentiles to within 1%, in bounded memory.
class DurationSummary {
 public:
  void add(Nanoseconds duration);
  uint64_t count() const { return count_; }
  Nanoseconds longest() const { return longest_; }
  /// By the nearest rank. `share` is from 0 to 1.
  Nanoseconds percentile(double share) const;

 private:
  /// By the logarithm of the duration: how many, and the longest of them.
  std::map<int, std::pair<uint64_t, Nanoseconds>> buckets_;
  uint64_t count_ = 0;
  Nanoseconds longest_ = 0;
};

}  // namespace heaproot::traces
