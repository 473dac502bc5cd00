#include "base/text.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool is_surrogate(char32_t code) { return code >= 0xD800 && code < 0xE000; }

void append_utf8(std::string& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  out += static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing)));
  for (int index = trailing - 1; index >= 0; --index) out += static_cast<char>(0x80 | ((code >> (6 * index)) & 0x3F));
}

/// Consumes one character, or one byte if there is no valid character.
char32_t take_utf8(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t trailing = std::countl_one(lead) - 1;
  if (trailing < 1 || trailing > 3 || trailing > text.size()) return kReplacement;
  char32_t code = lead & (0x3F >> trailing);
  for (const uint8_t byte : as_bytes(text.substr(0, trailing))) {
    if ((byte & 0xC0) != 0x80) return kReplacement;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  if (code < kSmallest[trailing] || code > 0x10FFFF || is_surrogate(code)) return kReplacement;
  text.remove_prefix(trailing);
  return code;
}

uint64_t magnitude(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

}  // namespace

std::string utf16_to_utf8(ByteView little_endian) {
  std::string out;
  Cursor cursor(little_endian);
  while (cursor.remaining() >= 2) {
    char32_t code = cursor.u16();
    if (code >= 0xD800 && code < 0xDC00) {
      const char32_t low = Cursor(cursor).u16();
      if (low >= 0xDC00 && low < 0xE000) {
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        cursor.skip(2);
      }
    }
    append_utf8(out, is_surrogate(code) ? kReplacement : code);
  }
  return out;
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const char32_t code = take_utf8(text);
    const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    append_utf8(out, control || reorders ? kReplacement : code);
  }
  return out;
}

std::string ascii_lowercase(std::string_view text) {
  std::string out(text);
  for (char& letter : out) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return out;
}

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

bool matches_glob(std::string_view pattern, std::string_view text) {
  const size_t first_star = pattern.find('*');
  if (first_star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, first_star))) return false;
  text.remove_prefix(first_star);
  pattern.remove_prefix(first_star + 1);
  // Taking each middle part as early as it occurs leaves most for the rest.
  for (size_t star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string format_count(uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return fmt::format("{} {}{}", format_count(count), many.empty() ? one : many, many.empty() ? "s" : "");
}

std::string format_bytes(Bytes bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  constexpr std::array<std::string_view, 4> kUnits = {"KB", "MB", "GB", "TB"};
  double value = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; value >= 999.95 && unit + 1 < kUnits.size(); ++unit) value /= 1000;
  return fmt::format("{:.1f} {}", value, kUnits[unit]);
}

std::string format_count_change(int64_t change) { return (change < 0 ? "-" : "+") + format_count(magnitude(change)); }
std::string format_bytes_change(int64_t change) { return (change < 0 ? "-" : "+") + format_bytes(magnitude(change)); }
std::string format_address(Address address) { return fmt::format("{:#x}", address); }

std::string format_share(double part, double whole) {
  const double percent = whole == 0 ? 0 : 100 * part / whole;
  return percent > 0 && percent < 1 ? "<1%" : fmt::format("{:.0f}%", percent);
}

}  // namespace heaproot
