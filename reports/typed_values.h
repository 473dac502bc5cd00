// Sizes and addresses as people type them.
#pragma once

#include <string_view>

#include "dumpreader/base/result.h"
#include "dumpreader/base/units.h"

namespace heaproot {

/// "512", "10MB", "10 MiB", "1.5g". K, M, G and T are powers of 1000 unless followed by an i.
Result<Bytes> parse_size(std::string_view text);

/// Hexadecimal, with or without 0x, zero padding or WinDbg's backtick.
Result<Address> parse_address(std::string_view text);

}  // namespace heaproot
