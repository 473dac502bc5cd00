// What the runtime's record of a thread says that it is doing. Unlike the rest of that record, this changes all the
// time. It needs the runtime's CodeLayout.
#pragma once

#include <optional>

#include "dumpreader/clr/runtime.h"

namespace heaproot {

/// An AwareLock: the lock in an object's sync block.
struct MonitorState {
  bool is_held = false;
  /// The holder's Thread, or from .NET 10 on its managed id.
  uint64_t holder = 0;
  /// What the object has in its header.
  uint32_t sync_index = 0;
};

struct ThreadActivity {
  uint32_t managed_id = 0;
  /// The innermost of the records that the runtime leaves on the stack where managed code calls out.
  Address first_frame = 0;
  /// Whether it runs managed code, or a helper of the runtime that may have left no such record.
  bool is_cooperative = false;
  /// See `hijacked_return_address`. The Thread keeps the last such address after it is put back.
  bool is_hijacked = false;
  /// The monitor that it waits to enter. Monitor.Wait is no such wait until it has been pulsed. From .NET 11 on it
  /// waits in managed code instead.
  std::optional<MonitorState> awaited;
  bool wait_has_timeout = false;
};

/// `live_stack` is the part of its stack that is in use.
ThreadActivity read_activity(MemoryReader& memory, const Runtime& runtime, const ManagedThread& thread,
                             AddressRange live_stack);

std::optional<MonitorState> read_monitor(MemoryReader& memory, MaybeAddress address);

/// To stop a thread for a collection, the runtime swaps a return address for one of its own. This finds the real one.
MaybeAddress hijacked_return_address(MemoryReader& memory, const ManagedThread& thread, Address slot);

}  // namespace heaproot
