// Sizes, durations and addresses as people type them.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

/// "512", "10MB", "10 MiB", "1.5g". K, M, G and T are powers of 1000 unless followed by an i.
Result<Bytes> parse_size(std::string_view text);

/// "1000", "1_000", "1,000". Nothing if it is no whole number.
std::optional<uint64_t> parse_instances(std::string_view text);

/// "250ms", "30s", "1.5 min", "2h". A bare number counts `default_unit`s.
Result<std::chrono::microseconds> parse_duration(std::string_view text, std::chrono::microseconds default_unit);

/// Hexadecimal, with or without 0x, zero padding or WinDbg's backtick.
Result<Address> parse_address(std::string_view text);

}  // namespace heaproot
