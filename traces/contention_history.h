// The waits of one process's threads for locks, and how its thread pool grew.
#pragma once

#include <optional>

#include "traces/allocation_samples.h"

namespace heaproot::traces {

class ContentionHistory {
 public:
  struct Lock {
    /// Each amount is in nanoseconds.
    StackWeights stacks;
    Nanoseconds longest = 0;
  };
  struct Pool {
    /// At each change, thinned out if there are very many.
    std::vector<std::pair<Nanoseconds, uint32_t>> workers;
    uint32_t most_workers = 0;
    /// How often it added a thread because queued work was not being taken, or because a task was waited for.
    uint64_t starvations = 0;
    uint64_t blockings = 0;
  };

  static bool wants(const EventType& type);
  /// Events must come in time order.
  void add(const Event& event);
  uint64_t count() const { return waits_ + pool_.workers.size(); }

  /// By the runtime's id. 0 stands for those of a runtime before .NET 8, which gives none, and for all beyond 10,000.
  const std::map<Address, Lock>& locks() const { return locks_; }
  /// Those that had not ended with the trace. They count, with no time.
  size_t unfinished() const { return waiting_.size(); }
  const Pool& pool() const { return pool_; }
  const StackTable& stack_table() const { return table_; }

 private:
  struct Wait {
    Nanoseconds since = 0;
    Address lock = 0;
    StackId stack = 0;
  };

  void start_wait(const Event& event);
  void end_wait(const Event& event);
  void note_workers(Nanoseconds time, uint32_t workers);

  StackTable table_;
  std::map<Address, Lock> locks_;
  /// By thread.
  std::unordered_map<uint64_t, Wait> waiting_;
  uint64_t waits_ = 0;
  Pool pool_;
};

}  // namespace heaproot::traces
