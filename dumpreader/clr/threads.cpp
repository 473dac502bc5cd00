#include "dumpreader/clr/threads.h"

#include <algorithm>
#include <unordered_set>

namespace heaproot {
namespace {

/// The last link of a list whose links point at threads. Nothing unless it is about as long as its count says.
MaybeAddress last_link_by_walking(MemoryReader& memory, const RuntimeLayout& layout, Address head) {
  const uint32_t count = std::min(memory.u32(head, layout.pointer_size).value_or(0), kMostThreads);
  Address link = head;
  std::unordered_set<Address> passed;
  for (uint32_t seen = 0; seen <= count + 1 && passed.insert(link).second; ++seen) {
    const MaybeAddress thread = memory.pointer(link);
    if (!is_set(thread)) return thread && count >= 2 && seen + 1 >= count ? MaybeAddress(link) : std::nullopt;
    link = *thread + layout.thread.link;
  }
  return std::nullopt;
}

}  // namespace

void read_allocation_context(MemoryReader& memory, MaybeAddress holder, int offset, ManagedThread& thread) {
  const int pointer = static_cast<int>(memory.pointer_size());
  const Address next_object = memory.pointer(holder, offset).value_or(0);
  const Address end = memory.pointer(holder, offset + pointer).value_or(0);
  if (next_object != 0 && next_object <= end) thread.allocation_context = {next_object, end};
  // The count includes the unused rest of the context, and the large objects are counted after it.
  const auto count = [&](int index) {
    return memory.value<uint64_t>(holder, offset + 2 * pointer + 8 * index).value_or(0);
  };
  thread.allocated = count(0) + count(1) - thread.allocation_context.size();
}

std::optional<std::vector<ManagedThread>> read_threads(MemoryReader& memory, const RuntimeLayout& layout, Address store,
                                                       size_t limit) {
  const ThreadLayout& at = layout.thread;
  const int pointer = static_cast<int>(layout.pointer_size);
  // The list is a head link, a pointer to that link, and a pointer to the last link.
  const Address head = store + at.first_link;
  if (!at.links_to_threads && memory.pointer(head, pointer) != head) return std::nullopt;
  const MaybeAddress last = at.links_to_threads ? last_link_by_walking(memory, layout, head) : memory.element(head, 2);
  if (!last) return std::nullopt;
  // A count follows. Without it, the doubly linked lists of Windows' own heap pass for this one.
  const uint32_t listed = memory.u32(head, int64_t{3} * pointer).value_or(0);
  if (!at.links_to_threads && (listed == 0 || listed > kMostThreads)) return std::nullopt;

  std::vector<ManagedThread> threads;
  Address link = head;
  std::unordered_set<Address> passed;
  // The count beside the list lags while a thread starts or ends, so the last link decides.
  while (link != last && threads.size() < limit) {
    const MaybeAddress next = memory.pointer(link);
    if (!next || *next == 0 || threads.size() == kMostThreads || !passed.insert(link).second) return std::nullopt;
    link = *next + (at.links_to_threads ? at.link : 0);
    ManagedThread thread{.address = link - at.link};
    const auto os_id = memory.u32(thread.address, at.os_id);
    const auto stack_base = memory.pointer(thread.address, at.stack_base);
    const auto stack_limit =
        memory.pointer(thread.address, at.stack_limit != kAbsent ? at.stack_limit : at.stack_base + pointer);
    if (!os_id || !stack_base || !stack_limit) return std::nullopt;
    thread.os_id = *os_id;
    if (*stack_limit < *stack_base) thread.stack = {*stack_limit, *stack_base};

    read_allocation_context(memory, memory.follow(thread.address, at.allocation_holder), at.allocation_pointer, thread);
    threads.push_back(thread);
  }
  if (threads.empty()) return std::nullopt;
  return threads;
}

std::vector<AddressRange> find_shared_contexts(MemoryReader& memory, const RuntimeLayout& layout,
                                               const std::vector<ManagedThread>& threads, AddressRange variables) {
  constexpr Bytes kLargestContext = kMiB;
  constexpr Bytes kLargestVariables = 4 * kMiB;
  constexpr size_t kMostCandidates = 256;
  const auto has_allocated = [](const ManagedThread& thread) { return thread.allocated != 0; };
  if (layout.os != Os::Windows || std::ranges::any_of(threads, has_allocated)) return {};
  std::vector<AddressRange> found;
  const Address end = variables.start + std::min(variables.size(), kLargestVariables);
  for (Address slot = variables.start; slot < end && found.size() < kMostCandidates; slot += layout.pointer_size) {
    const AddressRange context{memory.pointer(slot).value_or(0), memory.element(slot, 1).value_or(0)};
    const auto allocated = memory.value<int64_t>(slot, int64_t{2} * layout.pointer_size).value_or(0);
    if (context.end < context.start || context.size() > kLargestContext || allocated <= 0 ||
        static_cast<Bytes>(allocated) < context.size() || memory.pointer(context.start) != 0 ||
        memory.pointer(context.end) != 0) {
      continue;
    }
    if (std::ranges::all_of(memory.words(context), [](Address word) { return word == 0; })) found.push_back(context);
  }
  return found;
}

}  // namespace heaproot
