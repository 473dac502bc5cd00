#include "analysis/threads/deadlocks.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace heaproot {
namespace {

constexpr uint32_t kThreads = 9;

ThreadStates random_waits(std::mt19937& random) {
  ThreadStates states;
  states.locks.resize(6);
  const auto any_thread = [&] { return static_cast<uint32_t>(1 + random() % kThreads); };
  for (LockState& lock : states.locks) {
    if (random() % 3 == 0) {
      lock.readers = {any_thread(), any_thread()};
    } else {
      lock.owner = any_thread();
    }
  }
  for (uint32_t thread = 1; thread <= kThreads; ++thread) {
    if (random() % 4 != 0)
      states.locks[random() % states.locks.size()].waiters.push_back({thread, random() % 8 == 0, true});
  }
  return states;
}

bool holds(const LockState& lock, uint32_t thread) {
  return lock.owner == thread || std::ranges::count(lock.readers, thread) > 0;
}

/// Lets every thread that can go on do so, until none can.
std::set<uint32_t> stuck_by_simulation(const ThreadStates& states) {
  std::set<uint32_t> stuck;
  for (uint32_t thread = 1; thread <= kThreads; ++thread) stuck.insert(thread);
  for (uint32_t round = 0; round < kThreads; ++round) {
    std::set<uint32_t> still;
    for (const LockState& lock : states.locks) {
      for (const LockWaiter& waiter : lock.waiters) {
        const auto blocks = [&](uint32_t other) { return other != waiter.thread && holds(lock, other); };
        if (!waiter.has_timeout && std::ranges::any_of(stuck, blocks)) still.insert(waiter.thread);
      }
    }
    stuck = still;
  }
  return stuck;
}

TEST(Deadlocks, AreTrueCirclesAndHaveEachThreadThatCanNeverGoOn) {
  size_t circles = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const ThreadStates states = random_waits(random);
    std::multiset<uint32_t> reported;
    for (const auto& [cycle, behind] : find_deadlocks(states)) {
      ++circles;
      reported.insert(behind.begin(), behind.end());
      for (size_t index = 0; index < cycle.size(); ++index) {
        reported.insert(cycle[index].thread);
        ASSERT_TRUE(holds(states.locks[cycle[index].lock], cycle[(index + 1) % cycle.size()].thread)) << seed;
      }
    }
    ASSERT_TRUE(std::ranges::equal(reported, stuck_by_simulation(states))) << seed;
  }
  EXPECT_GT(circles, 200);
}

}  // namespace
}  // namespace heaproot
