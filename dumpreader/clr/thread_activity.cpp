#include "dumpreader/clr/thread_activity.h"

#include <algorithm>

namespace heaproot {
namespace {

/// No Thread is larger.
constexpr Bytes kThreadRecordSize = 1400;
/// In its state.
constexpr uint32_t kHijacked = 0x80;

std::vector<Address> record_words(const MemoryReader& memory, const ManagedThread& thread) {
  return memory.words({thread.address, thread.address + kThreadRecordSize});
}

}  // namespace

ThreadActivity read_activity(MemoryReader& memory, const Runtime& runtime, const ManagedThread& thread,
                             AddressRange live_stack) {
  const CodeLayout& at = *runtime.code;
  ThreadActivity activity{.managed_id = memory.u32(thread.address, at.managed_id).value_or(0),
                          .first_frame = memory.pointer(thread.address, at.first_frame).value_or(0),
                          .is_cooperative = memory.u32(thread.address, at.thread_mode) == 1,
                          .is_hijacked = (memory.u32(thread.address, at.thread_state).value_or(0) & kHijacked) != 0};
  if (at.described) return activity;
  // While it blocks on a monitor, the Thread points at a DebugBlockingItem on its stack: the monitor, the domain, the
  // kind of wait and the timeout. Words on the stack alone would not do, since an earlier wait leaves them behind.
  constexpr uint32_t kEntering = 0;
  constexpr uint32_t kForEver = UINT32_MAX;
  for (const Address item : record_words(memory, thread)) {
    if (!live_stack.contains(item) || memory.element(item, 1) != runtime.app_domain ||
        memory.u32(item, 16) != kEntering)
      continue;
    activity.awaited = read_monitor(memory, memory.pointer(item));
    activity.wait_has_timeout = memory.u32(item, 20) != kForEver;
    break;
  }
  return activity;
}

std::optional<MonitorState> read_monitor(MemoryReader& memory, MaybeAddress address) {
  constexpr uint32_t kPrecious = 0x80000000;
  const auto state = memory.u32(address);
  const auto holder = memory.pointer(address, 8);
  // Newer runtimes have the holder's OS id before the index. A monitor that is waited for is marked as precious.
  const uint32_t early_index = memory.u32(address, 20).value_or(0);
  const auto index = (early_index & kPrecious) != 0 ? early_index : memory.u32(address, 28);
  if (!state || !holder || !index) return std::nullopt;
  return MonitorState{(*state & 1) != 0, *holder, *index & ~kPrecious};
}

MaybeAddress hijacked_return_address(MemoryReader& memory, const ManagedThread& thread, Address slot) {
  const std::vector<Address> words = record_words(memory, thread);
  const auto saved_slot = std::ranges::find(words, slot);
  return saved_slot == words.begin() || saved_slot == words.end() ? MaybeAddress() : *std::prev(saved_slot);
}

}  // namespace heaproot
