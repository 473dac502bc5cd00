// An event's payload as JSON.
#pragma once

#include "reports/report.h"
#include "traces/event.h"

namespace heaproot {

/// What no schema describes is `undecoded`, in hex. Command lines are recorded unasked and may hold secrets, so they
/// are hidden without `show_values`, as are the undecoded bytes of the kernel's events on processes, which hold them.
Json payload_json(const traces::Event& event, bool show_values);

/// `name=value name=value`.
std::string payload_text(const Json& payload);

}  // namespace heaproot
