// Walks one thread's managed frames. Each is reached from the one before by its unwind codes, never by guessing from
// the words on the stack, so damage loses frames and invents none.
#pragma once

#include "dumpreader/clr/stacks.h"
#include "dumpreader/clr/thread_activity.h"
#include "dumpreader/stacks/code_map.h"

namespace heaproot {

struct WalkedFrame {
  const ManagedCode* code = nullptr;
  /// An address in the instruction that is under way.
  Address position = 0;
  AddressRange stack;
};

inline constexpr size_t kDeepestStack = 100'000;

/// From the innermost.
Found<WalkedFrame> walk_stack(CoreClrHeap& heap, CodeMap& code, const StackWords& thread,
                              const ThreadActivity& activity);

}  // namespace heaproot
