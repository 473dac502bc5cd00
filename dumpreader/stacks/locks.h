// Who holds each lock, and who waits for it. Locks are found from the stacks: a `lock` statement keeps its object in
// its frame, and so does every wait. One that is held, that no frame refers to and that nobody waits for is not found.
#pragma once

#include <vector>

#include "dumpreader/clr/core_clr_heap.h"
#include "dumpreader/clr/stacks.h"
#include "dumpreader/clr/thread_activity.h"
#include "dumpreader/stacks/thread_states.h"

namespace heaproot {

struct WalkedThread {
  StackWords stack;
  ThreadActivity activity;
  /// The part of the stack that a wait for a Lock or a ReaderWriterLockSlim uses, if the thread is in one.
  std::optional<AddressRange> managed_wait;
};

/// Those with most waiters first.
std::vector<LockState> read_locks(CoreClrHeap& heap, const std::vector<WalkedThread>& threads);

/// Whether it is where a thread blocks for a Lock or a ReaderWriterLockSlim.
bool is_managed_lock_wait(const CodePlace& place);

}  // namespace heaproot
