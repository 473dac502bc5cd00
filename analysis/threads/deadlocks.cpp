#include "analysis/threads/deadlocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

using WaitsByThread = std::map<uint32_t, std::vector<LockWait>>;

WaitsByThread endless_waits(const ThreadStates& states) {
  WaitsByThread waits;
  for (size_t index = 0; index < states.locks.size(); ++index) {
    const LockState& lock = states.locks[index];
    for (const LockWaiter& waiter : lock.waiters) {
      const auto add = [&](uint32_t holder) {
        if (holder != 0 && holder != waiter.thread && !waiter.has_timeout)
          waits[waiter.thread].push_back({waiter.thread, index, holder});
      };
      add(lock.owner);
      // Without an owner, a reader waits only because a writer does, which in turn waits for the readers.
      if (waiter.waits_for_readers || lock.owner == 0) std::ranges::for_each(lock.readers, add);
    }
  }
  return waits;
}

/// Leaves the waits for threads that are in a circle, or that lead to one.
void drop_those_that_can_end(WaitsByThread& waits) {
  std::map<uint32_t, std::vector<uint32_t>> waiters_of;
  for (const auto& [thread, of_thread] : waits) {
    for (const LockWait& wait : of_thread) waiters_of[wait.holder].push_back(thread);
  }
  std::vector<uint32_t> free;
  for (const auto& [holder, waiters] : waiters_of) {
    if (!waits.contains(holder)) free.push_back(holder);
  }
  while (!free.empty()) {
    const uint32_t holder = free.back();
    free.pop_back();
    for (const uint32_t waiter : waiters_of[holder]) {
      const auto of_waiter = waits.find(waiter);
      if (of_waiter == waits.end()) continue;
      std::erase_if(of_waiter->second, [&](const LockWait& wait) { return wait.holder == holder; });
      if (!of_waiter->second.empty()) continue;
      waits.erase(of_waiter);
      free.push_back(waiter);
    }
  }
}

}  // namespace

std::vector<Deadlock> find_deadlocks(const ThreadStates& states) {
  WaitsByThread waits = endless_waits(states);
  drop_those_that_can_end(waits);
  std::vector<Deadlock> deadlocks;
  std::map<uint32_t, size_t> deadlock_of;
  for (const auto& [first, of_first] : waits) {
    std::vector<LockWait> trail;
    uint32_t thread = first;
    for (; deadlock_of.try_emplace(thread, deadlocks.size()).second; thread = trail.back().holder)
      trail.push_back(waits.at(thread).front());
    // The trail has met itself, or else one that led to an earlier circle.
    const size_t index = deadlock_of[thread];
    const auto circle = std::ranges::find(trail, thread, &LockWait::thread);
    if (circle != trail.end()) deadlocks.push_back({{circle, trail.end()}});
    for (auto wait = trail.begin(); wait != circle; ++wait) {
      deadlock_of[wait->thread] = index;
      deadlocks[index].behind.push_back(wait->thread);
    }
  }
  return deadlocks;
}

std::string lock_text(const LockState& lock) {
  if (lock.address == 0) return "a lock on an unknown object";
  return fmt::format("the {}{} {}", lock.kind == LockKind::Monitor ? "lock on " : "",
                     lock.kind == LockKind::Monitor ? lock.type : short_type_name(lock.type),
                     format_address(lock.address));
}

}  // namespace heaproot
