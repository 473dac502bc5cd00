// The requests that Kestrel has handed to the application and that have no answer yet.
#pragma once

#include <string>
#include <vector>

#include "analysis/triage/context/inspection_context.h"

namespace heaproot {

struct EndpointRequests {
  /// As routing displays it: "HTTP: GET /orders/{id}". That is the route's template, never a request's own path.
  std::string endpoint;
  uint64_t count = 0;
};

/// The most numerous first. Empty if the input is a graph alone.
std::vector<EndpointRequests> requests_in_flight(const InspectionContext& context);

}  // namespace heaproot
