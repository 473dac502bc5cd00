// The fields of an event as the user may see them: typed values, without the secrets that a trace records unasked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traces/payload.h"

namespace heaproot {

/// The names point into the event's type. Of two fields of one struct with the same name, the later one counts.
using EventFields = std::vector<traces::PayloadToken>;

/// Bytes that no schema describes become a last field, `undecoded`, in hex. Command lines may hold secrets, so they are
/// hidden without `show_values`, as are the undecoded bytes of the kernel's process events, which contain them.
EventFields read_event_fields(const traces::Event& event, bool show_values);

/// Writes a floating-point number as the output does, so that a user can search for what was shown.
using RealSpelling = std::string (*)(double);

/// Whether `lowercase_text` is part of a value at any depth, or is all of "name=value". Case is ignored, and the name
/// of an array's element is its index.
bool fields_contain(const EventFields& fields, std::string_view lowercase_text, RealSpelling spell_real);

}  // namespace heaproot
