// The structs of .NET that are written in a way of their own, and the properties that stand for private fields.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heaproot {

enum class Spelling : uint8_t {
  Fields,
  Guid,
  Decimal,
  DateTime,
  DateTimeOffset,
  TimeSpan,
  DateOnly,
  TimeOnly,
  Nullable,
  Tuple,
  Pair
};

struct KnownSpelling {
  /// Without generic arguments.
  std::string_view type;
  Spelling spelling;
  /// Those that it is written from. With none, it is written from all its bytes or all its fields.
  std::array<std::string_view, 2> fields;
};

inline constexpr auto kKnownSpellings = std::to_array<KnownSpelling>({
    {"System.Guid", Spelling::Guid},
    {"System.Decimal", Spelling::Decimal},
    {"System.DateTime", Spelling::DateTime, {"_dateData"}},
    {"System.DateTimeOffset", Spelling::DateTimeOffset, {"_dateTime._dateData", "_offsetMinutes"}},
    {"System.TimeSpan", Spelling::TimeSpan, {"_ticks"}},
    {"System.DateOnly", Spelling::DateOnly, {"_dayNumber"}},
    {"System.TimeOnly", Spelling::TimeOnly, {"_ticks"}},
    {"System.Nullable", Spelling::Nullable, {"hasValue", "value"}},
    {"System.ValueTuple", Spelling::Tuple},
    {"System.Tuple", Spelling::Tuple},
    {"System.Collections.Generic.KeyValuePair", Spelling::Pair, {"key", "value"}},
});

/// What a type of .NET may put before a property's name, in lower case, to name its field.
inline constexpr std::array<std::string_view, 3> kFieldPrefixes = {"", "_", "m_"};

/// A delegate calls the first of these that is set.
inline constexpr std::array<std::string_view, 2> kDelegateEntryFields = {"_methodPtrAux", "_methodPtr"};

}  // namespace heaproot
