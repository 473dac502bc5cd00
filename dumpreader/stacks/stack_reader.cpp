#include "dumpreader/stacks/stack_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "dumpreader/stacks/code_places.h"
#include "dumpreader/stacks/stack_walker.h"

namespace heaproot {
namespace {

constexpr uint32_t kLongestTrace = 1000;

}  // namespace

struct StackReader::Code {
  explicit Code(CoreClrHeap& runtime) : heap(runtime), map(heap), places(heap, map) {}

  CoreClrHeap& heap;
  CodeMap map;
  CodePlaces places;
};

StackReader::StackReader(ManagedHeap& heap) {
  auto* core_clr = dynamic_cast<CoreClrHeap*>(&heap);
  if (core_clr == nullptr || !heap.runtime.code) {
    states_.why_unread = heap.runtime.code.error();
    return;
  }
  Found<StackWords> stacks = scan_stacks(heap.target, heap.memory, heap.runtime, heap.gc);
  code_ = std::make_unique<Code>(*core_clr);
  if (!code_->map.was_found() || stacks.items.empty()) {
    states_.why_unread = "the dump lacks the threads or the runtime's map of its code";
    return;
  }
  states_.why_unread.clear();
  std::ranges::stable_sort(stacks.items, {}, [](const StackWords& stack) { return stack.native->id; });
  std::vector<WalkedThread> threads;
  threads.reserve(stacks.items.size());
  for (StackWords& stack : stacks.items) threads.push_back(add_thread(std::move(stack)));
  states_.locks = read_locks(*core_clr, threads);
}

StackReader::~StackReader() = default;

WalkedThread StackReader::add_thread(StackWords stack) {
  CoreClrHeap& heap = code_->heap;
  WalkedThread walked{.activity = read_activity(heap.memory, heap.runtime, *stack.managed, stack.live_range())};
  const Found<WalkedFrame> frames = walk_stack(heap, code_->map, stack, walked.activity);
  ThreadStack& thread = states_.threads.emplace_back(ThreadStack{stack.native->id, {}, frames.whole});
  std::vector<Address> ends;
  for (const WalkedFrame& frame : frames.items) {
    const std::optional<uint32_t> place = place_of(*frame.code, frame.position);
    if (!place) continue;
    if (!walked.managed_wait && is_managed_lock_wait(states_.places[*place]))
      walked.managed_wait = AddressRange{stack.live_range().start, frame.stack.end};
    thread.frames.push_back(*place);
    ends.push_back(frame.stack.end);
  }
  frame_ends_[thread.id] = std::move(ends);
  walked.stack = std::move(stack);
  return walked;
}

std::optional<uint32_t> StackReader::place_of(const ManagedCode& code, Address position) {
  const auto [entry, fresh] = places_by_position_.try_emplace(position);
  if (const std::optional<CodePlace> place = fresh ? code_->places.at(code, position) : std::nullopt) {
    const auto [index, is_new] = place_indexes_.try_emplace(*place, static_cast<uint32_t>(states_.places.size()));
    if (is_new) states_.places.push_back(*place);
    entry->second = index->second;
  }
  return entry->second;
}

std::optional<size_t> StackReader::frame_at(uint32_t thread, Address slot) const {
  const auto ends = frame_ends_.find(thread);
  if (ends == frame_ends_.end()) return std::nullopt;
  const auto end = std::ranges::upper_bound(ends->second, slot);
  return end == ends->second.end() ? std::nullopt : std::optional<size_t>(end - ends->second.begin());
}

std::optional<CodePlace> StackReader::method_at(Address entry) {
  return code_ ? code_->places.of_entry_point(entry) : std::nullopt;
}

// The array's bytes are a count, the thread, and for each frame its address, stack pointer, MethodDesc and flags.
std::vector<CodePlace> StackReader::exception_trace(Address trace) {
  constexpr Bytes kHeaderSize = 16;
  constexpr Bytes kElementSize = 32;
  std::vector<CodePlace> places;
  if (!states_.were_read()) return places;
  MemoryReader& memory = code_->heap.memory;
  const Address bytes = trace + code_->heap.layout().object.array_elements;
  const uint32_t count = std::min(memory.u32(bytes).value_or(0), kLongestTrace);
  if (kHeaderSize + count * kElementSize > memory.u32(trace, 8)) return places;
  for (uint32_t index = 0; index < count; ++index) {
    const Address element = bytes + kHeaderSize + index * kElementSize;
    const Address position = memory.pointer(element).value_or(0);
    const Address method_desc = memory.element(element, 2).value_or(0);
    const ManagedCode* code = code_->map.managed_at(position);
    auto place = code != nullptr && code->method_desc == method_desc ? code_->places.at(*code, position)
                                                                     : code_->places.of_method(method_desc);
    if (place) places.push_back(std::move(*place));
  }
  return places;
}

}  // namespace heaproot
