// Small text conversions shared by every layer.
#pragma once

#include <string>
#include <string_view>

#include "base/units.h"

namespace heaproot {

/// An unpaired surrogate becomes U+FFFD.
std::string utf16_to_utf8(ByteView little_endian);

/// Each byte that is not part of a valid character becomes U+FFFD.
std::u16string utf8_to_utf16(std::string_view text);

/// Replaces control characters and invalid UTF-8 with U+FFFD, so that text from a dump cannot drive a terminal.
std::string printable(std::string_view text);

std::string ascii_lowercase(std::string_view text);

/// The part after the last slash or backslash: a target's paths need not be the host's kind.
std::string_view base_name(std::string_view path);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Whether `pattern` is all of `text`, where * stands for any characters or none. O(both lengths multiplied).
bool matches_glob(std::string_view pattern, std::string_view text);

/// "1,234,567".
std::string format_count(uint64_t count);
/// "1 object", "2,000 objects". `many` defaults to `one` with an s.
std::string format_count(uint64_t count, std::string_view one, std::string_view many = {});
/// "812 B", "16.0 MB". Units are powers of 1000.
std::string format_bytes(Bytes bytes);
/// The same with a sign.
std::string format_count_change(int64_t change);
std::string format_bytes_change(int64_t change);
/// "54%", or "<1%".
std::string format_share(double part, double whole);
/// "0x7f12ab340018".
std::string format_address(Address address);

}  // namespace heaproot
