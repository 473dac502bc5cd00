// An event's fields as JSON, which is also their notation in text.
#pragma once

#include <string>

#include "analysis/traces/event_fields.h"
#include "reports/report.h"

namespace heaproot {

Json payload_json(const EventFields& fields);

/// The start of a struct or of an array gives an empty one.
Json payload_value_json(const traces::PayloadToken::Value& value);

/// `name=value name=value`. A value is written as JSON, unless it is a single word.
std::string payload_text(const EventFields& fields);

/// The `RealSpelling` of both.
std::string payload_real_text(double value);

}  // namespace heaproot
