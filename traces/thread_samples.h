// Counts the samples that EventPipe's profiler or the Windows kernel takes of one process's threads, by thread and call
// stack.
#pragma once

#include <map>

#include "traces/stack_table.h"

namespace heaproot::traces {

/// EventPipe's kind of sample for a thread in managed code, and here also the kernel's for one on a processor.
inline constexpr uint32_t kRunningSample = 2;

/// EventPipe's payload ends after the first of these.
struct KernelSamplePayload {
  uint32_t kind = 0;
  uint32_t count = 0;
  Nanoseconds interval = 0;
};

class ThreadSamples {
 public:
  /// What a sample found a thread doing.
  struct State {
    StackId stack = 0;
    /// If not, the thread was waiting or running native code.
    bool in_managed_code = false;

    bool operator<(const State& other) const {
      return stack != other.stack ? stack < other.stack : !in_managed_code && other.in_managed_code;
    }
  };

  struct Thread {
    Nanoseconds first = 0;
    Nanoseconds last = 0;
    uint64_t samples = 0;
    std::map<State, uint64_t> samples_by_state;
  };

  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return count_; }

  /// The time that one sample stands for. It is measured, because the profiler's own work lengthens its interval.
  double interval_ms() const;
  bool is_from_kernel() const { return kernel_interval_ != 0; }
  /// By thread id.
  const std::map<uint64_t, Thread>& threads() const { return threads_; }
  const StackTable& stack_table() const { return table_; }

 private:
  StackTable table_;
  std::map<uint64_t, Thread> threads_;
  uint64_t count_ = 0;
  Nanoseconds kernel_interval_ = 0;
};

}  // namespace heaproot::traces
