#include "dumpreader/clr/stacks.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace heaproot {
namespace {

constexpr Bytes kSignalStackSize = 64 * kKiB;

/// For each of the target's threads, or null. By stack first, because a dump taken from outside a container has other
/// thread ids than the runtime.
std::vector<const ManagedThread*> match_threads(const Target& target, const Runtime& runtime) {
  std::map<Address, size_t> by_stack_pointer;
  for (size_t index = 0; index < target.threads.size(); ++index)
    by_stack_pointer.emplace(target.threads[index].stack_pointer, index);
  std::vector<const ManagedThread*> matched(target.threads.size());
  std::unordered_map<uint32_t, const ManagedThread*> by_id;
  for (const ManagedThread& thread : runtime.threads) {
    by_id.emplace(thread.os_id, &thread);
    // A damaged limit makes a stack contain others, and all that lies between. Its own thread is nearest to its base.
    auto nearest = by_stack_pointer.lower_bound(thread.stack.end);
    if (thread.os_id == 0 || nearest == by_stack_pointer.begin()) continue;
    --nearest;
    if (thread.stack.contains(nearest->first) && matched[nearest->second] == nullptr)
      matched[nearest->second] = &thread;
  }
  for (size_t index = 0; index < matched.size(); ++index) {
    const auto found = by_id.find(target.threads[index].id);
    if (matched[index] == nullptr && found != by_id.end()) matched[index] = found->second;
  }
  return matched;
}

}  // namespace

Found<StackWords> scan_stacks(const Target& target, MemoryReader& memory, const Runtime& runtime, const GcHeap& heap) {
  Found<StackWords> found;
  const std::vector<const ManagedThread*> matched = match_threads(target, runtime);
  const unsigned word_size = memory.pointer_size();
  for (size_t index = 0; index < matched.size(); ++index) {
    const NativeThread& thread = target.threads[index];
    const ManagedThread* managed = matched[index];
    if (managed == nullptr) continue;
    std::vector<StackWord> words;
    const auto add_word = [&](Address value, Address slot) {
      if (heap.segment_at(value) != nullptr) words.push_back({value, slot});
    };
    const auto add = [&](AddressRange range) {
      Bytes bytes = 0;
      for (const AddressRange part : memory.space().captured(range)) {
        const std::vector<Address> values = memory.words(part);
        for (size_t at = 0; at < values.size(); ++at)
          add_word(values[at], align_up(part.start, word_size) + at * word_size);
        bytes += values.size() * word_size;
      }
      return bytes;
    };
    for (const Address value : thread.registers) add_word(value, 0);
    const Address top = align_down(thread.stack_pointer, word_size);
    add({top - runtime.layout->thread.red_zone, top});
    if (managed->stack.contains(top)) {
      if (add({top, managed->stack.end}) < align_down(managed->stack.end - top, word_size)) found.whole = false;
    } else {
      // The thread is handling a signal on another stack, so how much of its own is in use is unknown.
      add({top, top + kSignalStackSize});
      if (add(managed->stack) == 0) found.whole = false;
    }
    found.items.push_back({&thread, managed, std::move(words)});
  }
  if (found.items.empty()) found.whole = false;
  return found;
}

}  // namespace heaproot
