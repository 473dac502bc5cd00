// Under ETW the runtime logs an event's stack as the next event of the same thread. This holds events back until their
// stacks can have come, and passes them on in the same order.
#pragma once

#include <deque>
#include <unordered_map>

#include "traces/event_queue.h"

namespace heaproot::traces {

class StackJoiner {
 public:
  explicit StackJoiner(EventSink& sink) : sink_(sink) {}

  /// Whether it must see events of this type even if the sink does not want them. Otherwise the stack of such an event
  /// would be given to the event before it.
  static bool concerns(const EventType& type);

  /// In time order.
  void add(StoredEvent&& stored);
  void finish();

 private:
  void pass_first();

  EventSink& sink_;
  std::deque<StoredEvent> waiting_;
  uint64_t passed_ = 0;
  /// By thread: the number of the waiting event that a stack would belong to.
  std::unordered_map<uint64_t, uint64_t> latest_;
};

}  // namespace heaproot::traces
