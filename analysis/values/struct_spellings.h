// Guids, decimals, dates and enums as .NET writes them, in its invariant culture.
#pragma once

#include <array>
#include <string>

#include "dumpreader/clr/value_type.h"

namespace heaproot {

inline constexpr int64_t kTicksPerSecond = 10'000'000;
inline constexpr int64_t kTicksPerDay = kTicksPerSecond * 24 * 60 * 60;

using SixteenBytes = std::array<uint8_t, 16>;

std::string guid_text(const SixteenBytes& bytes);
/// With all the digits of its scale: "1.50".
std::string decimal_text(const SixteenBytes& bytes);

/// ISO 8601, with only as much of a fraction as it has: "2024-03-01T14:30:00.25". One in UTC ends in Z.
std::string date_time_text(uint64_t date_data);
/// "2024-03-01T14:30:00+01:00". `date_data` is in UTC.
std::string date_time_offset_text(uint64_t date_data, int64_t offset_minutes);
std::string date_text(int64_t day_number);
std::string time_of_day_text(uint64_t ticks);
/// "1.02:03:04.5".
std::string time_span_text(int64_t ticks);

/// "Shipped", or for flags "Read | Write". Empty if the value has no name.
std::string enum_text(const EnumConstants& constants, uint64_t bits);

}  // namespace heaproot
