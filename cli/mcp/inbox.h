// The client's messages. They are read on a thread of their own, so that a cancellation is seen during a request.
#pragma once

#include <memory>
#include <optional>

#include "reports/report.h"

namespace heaproot::mcp {

/// Null if `object` is not an object, or has no such member.
inline Json member_of(const Json& object, const char* name) {
  return object.is_object() ? object.value(name, Json()) : Json();
}

class Inbox {
 public:
  Inbox();

  /// Waits for a message that has not been cancelled. It is discarded if its line is not JSON or is too large, and
  /// absent at the end of stdin.
  std::optional<Json> next();
  /// Of the message that `next` gave last. Safe from any thread.
  bool is_cancelled() const;

 private:
  struct State;

  /// Shared with the thread, which cannot be stopped while it waits for stdin.
  std::shared_ptr<State> state_;
};

}  // namespace heaproot::mcp
