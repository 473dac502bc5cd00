#include "dumpreader/clr/stacks.h"

#include <algorithm>

namespace heaproot {
namespace {

constexpr Bytes kSignalStackSize = 64 * kKiB;

/// By stack first, because a dump taken from outside a container has other thread ids than the runtime.
const ManagedThread* managed_thread_of(const NativeThread& thread, const Target& target, const Runtime& runtime) {
  for (const ManagedThread& candidate : runtime.threads) {
    if (candidate.os_id == 0 || !candidate.stack.contains(thread.stack_pointer)) continue;
    // A damaged limit makes a stack contain others, and all that lies between. Its own thread is nearest to its base.
    const auto is_nearer = [&](const NativeThread& other) {
      return other.stack_pointer > thread.stack_pointer && candidate.stack.contains(other.stack_pointer);
    };
    if (std::ranges::none_of(target.threads, is_nearer)) return &candidate;
  }
  const auto by_id = std::ranges::find(runtime.threads, thread.id, &ManagedThread::os_id);
  return by_id == runtime.threads.end() ? nullptr : &*by_id;
}

}  // namespace

Found<StackWords> scan_stacks(const Target& target, MemoryReader& memory, const Runtime& runtime, const GcHeap& heap) {
  Found<StackWords> found;
  for (const NativeThread& thread : target.threads) {
    const ManagedThread* managed = managed_thread_of(thread, target, runtime);
    if (managed == nullptr) continue;
    std::vector<Address> words = thread.registers;
    const auto add = [&](AddressRange range) {
      const std::vector<Address> part = memory.words(range);
      words.insert(words.end(), part.begin(), part.end());
      return part.size() * memory.pointer_size();
    };
    const Address top = align_down(thread.stack_pointer, memory.pointer_size());
    add({top - runtime.layout->thread.red_zone, top});
    if (managed->stack.contains(top)) {
      if (add({top, managed->stack.end}) < align_down(managed->stack.end - top, memory.pointer_size()))
        found.whole = false;
    } else {
      // The thread is handling a signal on another stack, so how much of its own is in use is unknown.
      add({top, top + kSignalStackSize});
      if (add(managed->stack) == 0) found.whole = false;
    }
    std::erase_if(words, [&](Address word) { return heap.segment_at(word) == nullptr; });
    found.items.push_back({thread.id, std::move(words)});
  }
  if (found.items.empty()) found.whole = false;
  return found;
}

}  // namespace heaproot
