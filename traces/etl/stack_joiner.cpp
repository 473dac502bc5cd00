#include "traces/etl/stack_joiner.h"

#include "base/cursor.h"
#include "traces/runtime_events.h"

namespace heaproot::traces {
namespace {

/// A thread can be preempted, or stopped for a collection, between an event and its stack.
constexpr Nanoseconds kLongestWait = 2'000'000'000;
/// Bounds the memory for a trace with very many events in that time.
constexpr size_t kMostEventsWaiting = 65'536;

}  // namespace

bool StackJoiner::concerns(const EventType& type) { return type.provider.starts_with(kRuntimeProvider); }

void StackJoiner::add(StoredEvent&& stored) {
  const Event event = stored.event();
  if (concerns(*event.type)) {
    const auto latest = latest_.find(event.thread);
    if (latest != latest_.end() && latest->second >= passed_ && event.type->meaning == Meaning::StackWalk) {
      StoredEvent& owner = waiting_[latest->second - passed_];
      Cursor cursor(event.payload, 4);
      Event joined = owner.event();
      const uint64_t frames = cursor.u32();
      joined.stack = cursor.take(std::min<uint64_t>(frames * event.pointer_size, cursor.remaining()));
      joined.stack_word = event.pointer_size;
      if (owner.event().stack.empty()) owner = StoredEvent(joined);
    }
    if (latest != latest_.end()) latest_.erase(latest);
    if (event.type->wanted) latest_[event.thread] = passed_ + waiting_.size();
  }
  if (event.type->wanted) waiting_.push_back(std::move(stored));
  while (waiting_.size() > kMostEventsWaiting ||
         (!waiting_.empty() && event.time - waiting_.front().event().time > kLongestWait)) {
    pass_first();
  }
}

void StackJoiner::finish() {
  while (!waiting_.empty()) pass_first();
}

void StackJoiner::pass_first() {
  sink_.on_event(waiting_.front().event());
  waiting_.pop_front();
  ++passed_;
}

}  // namespace heaproot::traces
