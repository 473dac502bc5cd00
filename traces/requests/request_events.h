// The events of ASP.NET Core and of its clients, reduced to what they mean for a request.
#pragma once

#include <optional>

#include "traces/event.h"

namespace heaproot::traces {

struct RequestEvent {
  enum class Kind : uint8_t { Start, Stop, Routed, HttpStart, HttpStop, DatabaseStart, DatabaseStop, ThreadSwitch };

  Kind kind = Kind::Start;
  /// For Start the method, a space and the path. For Routed the route, and for a call its URL or its SQL.
  std::string text;
  /// For ThreadSwitch, the one that the thread now works on.
  Guid activity{};
};

bool is_request_event(const EventType& type);
std::optional<RequestEvent> read_request_event(const Event& event);

/// No event has a route's template, so it is made from the path and `values`, which read "[id, 17],[name, a]". Each
/// segment that has a value is replaced by the value's name, and the rest are in lower case: "/orders/{id}".
std::string route_of(std::string_view path, std::string_view values);

}  // namespace heaproot::traces
