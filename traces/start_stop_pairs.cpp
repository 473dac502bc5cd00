#include "traces/start_stop_pairs.h"

#include <fmt/format.h>

#include "base/cursor.h"

namespace heaproot::traces {
namespace {

/// Far more than a process has operations in flight, and still only tens of megabytes.
constexpr size_t kMostRecentStarts = 250'000;

std::string pair_key(const Event& event) {
  const EventType& type = *event.type;
  std::string key = fmt::format("{} {} {} ", event.pid, type.provider, StartStopPairs::task_of(type));
  // A background collection ends on another thread. The runtime's other events have the activity of whatever they
  // interrupt.
  if (type.meaning == Meaning::GcStart || type.meaning == Meaning::GcStop)
    return key + std::to_string(Cursor(event.payload).u32());
  if (type.built_in || event.activity == Guid{}) return key + std::to_string(event.thread);
  return key.append(as_text(event.activity));
}

}  // namespace

std::string_view StartStopPairs::task_of(const EventType& type) {
  std::string_view name = type.name;
  name.remove_suffix(std::string_view(type.opcode == Opcode::Start ? "Start" : "Stop").size());
  if (name.ends_with('/')) name.remove_suffix(1);
  return name;
}

std::optional<Nanoseconds> StartStopPairs::add(const Event& event) {
  if (event.type->opcode == Opcode::Other) return std::nullopt;
  const std::string key = pair_key(event);
  if (event.type->opcode == Opcode::Start) {
    if (++recent_count_ > kMostRecentStarts) {
      older_ = std::exchange(recent_, {});
      recent_count_ = 1;
    }
    recent_[key].push_back(event.time);
    return std::nullopt;
  }
  for (Starts* starts : {&recent_, &older_}) {
    const auto found = starts->find(key);
    if (found == starts->end()) continue;
    const Nanoseconds start = found->second.back();
    found->second.pop_back();
    if (found->second.empty()) starts->erase(found);
    if (starts == &recent_) --recent_count_;
    return event.time - start;
  }
  return std::nullopt;
}

}  // namespace heaproot::traces
