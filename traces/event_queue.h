// Puts events into time order in bounded memory. Writers buffer by thread or by processor, so files are only nearly
// sorted, and say up to which time they are whole.
#pragma once

#include <functional>

#include "traces/event.h"

namespace heaproot::traces {

/// An event with a copy of its bytes.
class StoredEvent {
 public:
  explicit StoredEvent(const Event& event) { assign(event); }
  /// Reuses the memory of the event before. `event` must not point into it.
  void assign(const Event& event);

  /// Its views last as long as this object.
  const Event& event() const { return event_; }
  size_t footprint() const { return sizeof *this + bytes_.size(); }

  StoredEvent(const StoredEvent&) = delete;
  StoredEvent& operator=(const StoredEvent&) = delete;
  StoredEvent(StoredEvent&&) = default;
  StoredEvent& operator=(StoredEvent&&) = default;
  ~StoredEvent() = default;

 private:
  Event event_;
  std::vector<uint8_t> bytes_;
};

class EventQueue {
 public:
  explicit EventQueue(std::function<void(StoredEvent&)> deliver) : deliver_(std::move(deliver)) {}

  /// O(log r) for r sorted runs that wait. Events of equal times keep their order. If too many wait, the earliest is
  /// delivered at once.
  void push(const Event& event);
  void deliver_until(Nanoseconds time);
  void deliver_all() { deliver_until(INT64_MAX); }
  bool empty() const { return order_.empty(); }

 private:
  /// A run is a chain of events that arrived in time order. This is its earliest event that still waits.
  struct RunHead {
    Nanoseconds time;
    uint64_t arrival;
    size_t slot;

    bool operator>(const RunHead& other) const {
      return time != other.time ? time > other.time : arrival > other.arrival;
    }
  };

  struct Slot {
    StoredEvent stored;
    /// The event that arrived next, if it is no earlier.
    size_t next;
  };
  static constexpr size_t kNoSlot = SIZE_MAX;

  void deliver_first();

  std::function<void(StoredEvent&)> deliver_;
  /// A heap of the first events of the runs, earliest first.
  std::vector<RunHead> order_;
  std::vector<Slot> slots_;
  /// The slot of the latest event to arrive, until it is delivered.
  size_t last_slot_ = kNoSlot;
  std::vector<size_t> free_slots_;
  uint64_t arrivals_ = 0;
  Bytes held_ = 0;
};

}  // namespace heaproot::traces
