// Finds the Start event that belongs to a Stop event.
#pragma once

#include <optional>
#include <unordered_map>

#include "traces/event.h"

namespace heaproot::traces {

/// A pair has one provider and one name, and the same activity or else the same thread, on which pairs may nest.
class StartStopPairs {
 public:
  /// In time order. Returns the time since its Start, if it is a Stop that has one.
  std::optional<Nanoseconds> add(const Event& event);

  /// "Request" for "Request/Start".
  static std::string_view task_of(const EventType& type);

 private:
  using Starts = std::unordered_map<std::string, std::vector<Nanoseconds>>;

  /// Starts that never stop must not pile up, so once there are many, the older half is forgotten.
  Starts recent_;
  Starts older_;
  size_t recent_count_ = 0;
};

}  // namespace heaproot::traces
