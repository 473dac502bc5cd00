// Adds up the allocation samples of one process by type and call stack. Memory grows with the distinct pairs of the
// two, not with events.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "traces/stack_table.h"

namespace heaproot::traces {

/// What some samples add up to.
struct Weight {
  /// The bytes that allocation samples stand for. For samples of threads, their number again.
  uint64_t amount = 0;
  uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    amount += other.amount;
    samples += other.samples;
    return *this;
  }
};

using StackWeights = std::unordered_map<StackId, Weight>;

class AllocationSamples {
 public:
  struct Type {
    Bytes large_object_bytes = 0;
    StackWeights stacks;
  };
  /// By the type's name in UTF-16, so that it is converted once and not for each event.
  using Types = std::unordered_map<std::string, Type>;

  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return count_; }

  /// Whether `types` comes from the random samples of .NET 10. They are used only if the trace has no allocation
  /// ticks, because the two kinds describe the same allocations.
  bool is_randomized() const { return ticks_.empty() && !randomized_.empty(); }
  const Types& types() const { return is_randomized() ? randomized_ : ticks_; }
  const StackTable& stack_table() const { return table_; }
  StackId stack_of(const Event& event) { return table_.intern(event); }

 private:
  /// The totals to which a sample was added.
  struct Totals {
    const EventType* event_type = nullptr;
    Types::value_type* type = nullptr;
    Weight* weight = nullptr;
  };

  StackTable table_;
  Types ticks_;
  Types randomized_;
  uint64_t count_ = 0;
  /// By stack, those of its latest sample. Most stacks allocate one type, so this saves two hash look-ups an event.
  std::vector<Totals> latest_;
};

}  // namespace heaproot::traces
