#include "traces/event_queue.h"

#include <algorithm>
#include <utility>

namespace heaproot::traces {
namespace {

/// The runtime writes a sequence point, which empties the queue, about every 10 MB. Only a damaged file gets this far.
constexpr Bytes kMostBytesWaiting = 256 * kMiB;
/// A slot keeps its buffer for the next event unless it is larger, so that a few large events do not pin memory.
constexpr size_t kLargestKeptBuffer = 1024;

}  // namespace

void StoredEvent::assign(const Event& event) {
  event_ = event;
  bytes_.clear();
  bytes_.reserve(event.payload.size() + event.stack.size());
  bytes_.insert(bytes_.end(), event.payload.begin(), event.payload.end());
  bytes_.insert(bytes_.end(), event.stack.begin(), event.stack.end());
  event_.payload = ByteView(bytes_).first(event.payload.size());
  event_.stack = ByteView(bytes_).last(event.stack.size());
}

void EventQueue::push(const Event& event) {
  size_t slot = slots_.size();
  if (free_slots_.empty()) {
    slots_.push_back({StoredEvent(event), kNoSlot});
  } else {
    slot = free_slots_.back();
    free_slots_.pop_back();
    slots_[slot].stored.assign(event);
    slots_[slot].next = kNoSlot;
  }
  held_ += slots_[slot].stored.footprint();
  if (last_slot_ != kNoSlot && slots_[last_slot_].stored.event().time <= event.time) {
    slots_[last_slot_].next = slot;
  } else {
    order_.push_back({event.time, arrivals_++, slot});
    std::push_heap(order_.begin(), order_.end(), std::greater<>());
  }
  last_slot_ = slot;
  while (held_ > kMostBytesWaiting) deliver_first();
}

void EventQueue::deliver_until(Nanoseconds time) {
  while (!order_.empty() && order_.front().time <= time) deliver_first();
}

void EventQueue::deliver_first() {
  std::pop_heap(order_.begin(), order_.end(), std::greater<>());
  RunHead& run = order_.back();
  const size_t slot = std::exchange(run.slot, slots_[run.slot].next);
  if (run.slot == kNoSlot) {
    order_.pop_back();
  } else {
    run.time = slots_[run.slot].stored.event().time;
    std::push_heap(order_.begin(), order_.end(), std::greater<>());
  }
  if (slot == last_slot_) last_slot_ = kNoSlot;
  free_slots_.push_back(slot);
  StoredEvent& stored = slots_[slot].stored;
  held_ -= stored.footprint();
  const bool is_large = stored.footprint() > kLargestKeptBuffer;
  deliver_(stored);
  if (is_large) stored = StoredEvent(Event());
}

}  // namespace heaproot::traces
