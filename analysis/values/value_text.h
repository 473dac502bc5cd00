// Reads what lies at a place, and writes it as C# would.
#pragma once

#include "analysis/values/value.h"
#include "analysis/values/value_reader.h"

namespace heaproot {

/// How much of a value is wanted.
struct Detail {
  /// Of a string, and about as many of a struct or an object.
  size_t characters = 0;
  /// Whether an object shows its first fields, and not only its type.
  bool looks_inside = false;
};

/// A line's worth, and all that a comparison needs.
inline constexpr Detail kInList = {120, true};
inline constexpr Detail kToCompare = {1'000'000, false};

Value read_value(ValueReader& reader, const Place& place, Detail detail);

/// The object on which a delegate calls its method. 0 for a static method.
Address target_of_delegate(ValueReader& reader, const Place& delegate);

}  // namespace heaproot
