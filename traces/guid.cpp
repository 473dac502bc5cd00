#include "traces/guid.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/cursor.h"

namespace heaproot::traces {
namespace {

/// Which byte each pair of digits stands for: the first three groups are little-endian.
constexpr std::array<size_t, 16> kGuidDigitOrder = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

/// A path fills the first 12 bytes. The last four are their checksum, which newer runtimes mix with the process id.
bool holds_path(const Guid& activity, uint32_t pid) {
  Cursor words(activity);
  uint32_t sum = 0x599D99AD;
  for (int word = 0; word < 3; ++word) sum += words.u32();
  const uint32_t stored = words.u32();
  return stored == sum || stored == (sum ^ pid);
}

/// A path is a list of nibbles. 0 ends it, 1 to 10 stand for themselves, 11 marks the next number as a stand-in for a
/// path that was too long, and 12 to 15 announce a number of 1 to 4 bytes, whose top bits fill any spare nibble.
std::optional<std::string> decode_path(const Guid& activity) {
  constexpr size_t kNibbles = 24;
  const auto nibble = [&](size_t at) -> uint32_t { return activity[at / 2] >> (at % 2 == 0 ? 4 : 0) & 0xF; };
  std::string path = "/";
  for (size_t at = 0; at < kNibbles && nibble(at) != 0;) {
    uint32_t code = nibble(at++);
    if (code <= 10) {
      path += fmt::format("/{}", code);
      continue;
    }
    const bool overflowed = code == 11;
    if (overflowed) code = at < kNibbles ? nibble(at++) : 0;
    if (code < 12) return std::nullopt;
    const size_t size = code - 11;
    const uint64_t top = at % 2 == 1 ? nibble(at++) : 0;
    if (at + 2 * size > kNibbles) return std::nullopt;
    path += fmt::format("{}{}", overflowed ? '$' : '/', top << (8 * size) | Cursor(activity, at / 2).sized(size));
    at += 2 * size;
  }
  return path;
}

}  // namespace

std::string format_guid(const Guid& guid) {
  std::string text;
  for (size_t index = 0; index < guid.size(); ++index) {
    if (index >= 4 && index <= 10 && index % 2 == 0) text += '-';
    text += fmt::format("{:02x}", guid[kGuidDigitOrder[index]]);
  }
  return text;
}

std::optional<Guid> parse_guid(std::string_view text) {
  std::string digits(text);
  std::erase_if(digits, [](char letter) { return letter == '-' || letter == '{' || letter == '}'; });
  Guid guid{};
  if (digits.size() != 2 * guid.size()) return std::nullopt;
  for (size_t index = 0; index < guid.size(); ++index) {
    const char* pair = digits.data() + 2 * index;
    if (std::from_chars(pair, pair + 2, guid[kGuidDigitOrder[index]], 16).ptr != pair + 2) return std::nullopt;
  }
  return guid;
}

std::string activity_name(const Guid& activity, uint32_t pid) {
  if (activity == Guid{}) return {};
  const std::optional<std::string> path = holds_path(activity, pid) ? decode_path(activity) : std::nullopt;
  return path ? *path : format_guid(activity);
}

}  // namespace heaproot::traces
