// Finds threads that wait for each other's locks in a circle.
#pragma once

#include <vector>

#include "dumpreader/stacks/thread_states.h"

namespace heaproot {

struct LockWait {
  uint32_t thread = 0;
  /// An index into the `locks` of the states.
  size_t lock = 0;
  /// The thread that holds it.
  uint32_t holder = 0;
};

struct Deadlock {
  /// Each waits for the next, and the last for the first.
  std::vector<LockWait> cycle;
  /// The other threads that can never go on because of it.
  std::vector<uint32_t> behind;
};

/// A wait that is known to time out breaks a circle. O(waiters × holders of their locks).
std::vector<Deadlock> find_deadlocks(const ThreadStates& states);

/// "the lock on Shop.Account 0x7f12ab340018".
std::string lock_text(const LockState& lock);

}  // namespace heaproot
