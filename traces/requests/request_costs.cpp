#include "traces/requests/request_costs.h"

#include <algorithm>
#include <cmath>

namespace heaproot::traces {

void RequestCosts::add_call(RequestState kind, const std::string& text, Weight weight) {
  constexpr size_t kMostCalls = 200;
  calls[{kind, calls.size() < kMostCalls || calls.contains({kind, text}) ? text : ""}] += weight;
}

RequestCosts& RequestCosts::operator+=(const RequestCosts& other) {
  for (size_t state = 0; state < time.size(); ++state)
    time[state] = static_cast<Nanoseconds>(static_cast<uint64_t>(time[state]) + other.time[state]);
  for (const auto& [type, stacks] : other.allocations) {
    for (const auto& [stack, weight] : stacks) allocations[type][stack] += weight;
  }
  for (const auto& [stack, weight] : other.lock_waits) lock_waits[stack] += weight;
  for (const auto& [call, weight] : other.calls) add_call(call.first, call.second, weight);
  return *this;
}

Bytes RequestCosts::allocated() const {
  Bytes sum = 0;
  for (const auto& [type, stacks] : allocations) {
    for (const auto& [stack, weight] : stacks) sum += weight.amount;
  }
  return sum;
}

void DurationSummary::add(Nanoseconds duration) {
  auto& [count, longest] = buckets_[static_cast<int>(100 * std::log(std::max(static_cast<double>(duration), 1.0)))];
  ++count;
  longest = std::max(longest, duration);
  ++count_;
  longest_ = std::max(longest_, duration);
}

Nanoseconds DurationSummary::percentile(double share) const {
  uint64_t so_far = 0;
  for (const auto& [logarithm, bucket] : buckets_) {
    so_far += bucket.first;
    if (static_cast<double>(so_far) >= share * static_cast<double>(count_)) return bucket.second;
  }
  return longest_;
}

}  // namespace heaproot::traces
