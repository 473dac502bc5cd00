#include "traces/contention_history.h"

#include <algorithm>

#include "base/cursor.h"

namespace heaproot::traces {

bool ContentionHistory::wants(const EventType& type) {
  using enum Meaning;
  return type.meaning == ContentionStart || type.meaning == ContentionStop || type.meaning == WorkerCount ||
         type.meaning == PoolAdjustment || StackTable::names_code(type);
}

void ContentionHistory::add(const Event& event) {
  constexpr uint32_t kStarvation = 6;
  constexpr uint32_t kCooperativeBlocking = 8;
  switch (event.type->meaning) {
    case Meaning::ContentionStart: return start_wait(event);
    case Meaning::ContentionStop: return end_wait(event);
    case Meaning::WorkerCount: return note_workers(event.time, Cursor(event.payload).u32());
    case Meaning::PoolAdjustment: {
      const uint32_t reason = Cursor(event.payload, 12).u32();
      pool_.starvations += reason == kStarvation ? 1 : 0;
      pool_.blockings += reason == kCooperativeBlocking ? 1 : 0;
      return;
    }
    default: return table_.learn(event);
  }
}

void ContentionHistory::start_wait(const Event& event) {
  constexpr size_t kMostLocks = 10'000;
  Address lock = Cursor(event.payload, 3).sized(event.pointer_size);
  if (locks_.size() >= kMostLocks && !locks_.contains(lock)) lock = 0;
  const StackId stack = table_.intern(event);
  locks_[lock].stacks[stack] += {0, 1};
  waiting_[event.thread] = {event.time, lock, stack};
  ++waits_;
}

void ContentionHistory::end_wait(const Event& event) {
  const auto wait = waiting_.find(event.thread);
  if (wait == waiting_.end()) return;
  const Nanoseconds length = std::max<Nanoseconds>(event.time - wait->second.since, 0);
  Lock& lock = locks_[wait->second.lock];
  lock.stacks[wait->second.stack].amount += length;
  lock.longest = std::max(lock.longest, length);
  waiting_.erase(wait);
}

void ContentionHistory::note_workers(Nanoseconds time, uint32_t workers) {
  constexpr size_t kMostChanges = 10'000;
  if (size_t index = 0; pool_.workers.size() == kMostChanges)
    std::erase_if(pool_.workers, [&](const auto&) { return index++ % 2 == 1; });
  pool_.workers.emplace_back(time, workers);
  pool_.most_workers = std::max(pool_.most_workers, workers);
}

}  // namespace heaproot::traces
