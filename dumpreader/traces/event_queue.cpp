#include "dumpreader/traces/event_queue.h"

#include <algorithm>

namespace heaproot::traces {
namespace {

/// The runtime writes a sequence point about every 10 MB.
constexpr Bytes kMostBytesWaiting = 256 * kMiB;

}  // namespace

StoredEvent::StoredEvent(const Event& event) : event_(event) {
  bytes_.reserve(event.payload.size() + event.stack.size());
  bytes_.insert(bytes_.end(), event.payload.begin(), event.payload.end());
  bytes_.insert(bytes_.end(), event.stack.begin(), event.stack.end());
  event_.payload = ByteView(bytes_).first(event.payload.size());
  event_.stack = ByteView(bytes_).last(event.stack.size());
}

void EventQueue::push(const Event& event) {
  size_t slot = slots_.size();
  if (free_slots_.empty()) {
    slots_.emplace_back(event);
  } else {
    slot = free_slots_.back();
    free_slots_.pop_back();
    slots_[slot] = StoredEvent(event);
  }
  held_ += slots_[slot].footprint();
  order_.push_back({event.time, arrivals_++, slot});
  std::push_heap(order_.begin(), order_.end(), std::greater<>());
  while (held_ > kMostBytesWaiting) deliver_first();
}

void EventQueue::deliver_until(Nanoseconds time) {
  while (!order_.empty() && order_.front().time <= time) deliver_first();
}

void EventQueue::deliver_first() {
  std::pop_heap(order_.begin(), order_.end(), std::greater<>());
  const size_t slot = order_.back().slot;
  order_.pop_back();
  StoredEvent stored = std::move(slots_[slot]);
  free_slots_.push_back(slot);
  held_ -= stored.footprint();
  deliver_(stored);
}

}  // namespace heaproot::traces
