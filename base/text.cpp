#include "base/text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <array>
#include <iterator>

#include "base/cursor.h"

namespace heaproot {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

bool is_high_surrogate(char16_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(char16_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// Visits each character, and U+FFFD for each invalid byte. utf8::replace_invalid would merge such bytes into one.
template <typename Visit>
void for_each_character(std::string_view text, Visit visit) {
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end;) {
    const char* const invalid = utf8::find_invalid(next, end);
    while (next != invalid) visit(utf8::unchecked::next(next));
    if (next == end) return;
    visit(kReplacement);
    ++next;
  }
}

uint64_t magnitude(int64_t value) { return value < 0 ? 0 - static_cast<uint64_t>(value) : value; }

}  // namespace

std::string utf16_to_utf8(ByteView little_endian) {
  std::string out;
  out.reserve(little_endian.size() / 2);
  // One character at a time, because utfcpp throws at an unpaired surrogate, which a .NET string may hold.
  for (Cursor cursor(little_endian); cursor.remaining() >= 2;) {
    std::array<char16_t, 2> units = {cursor.u16()};
    const bool is_pair = is_high_surrogate(units[0]) && is_low_surrogate(Cursor(cursor).u16());
    if (is_pair) {
      units[1] = cursor.u16();
    } else if (is_high_surrogate(units[0]) || is_low_surrogate(units[0])) {
      units[0] = kReplacement;
    }
    utf8::unchecked::utf16to8(units.data(), units.data() + (is_pair ? 2 : 1), std::back_inserter(out));
  }
  return out;
}

std::u16string utf8_to_utf16(std::string_view text) {
  std::string valid;
  for_each_character(text, [&](char32_t code) { utf8::unchecked::append(code, std::back_inserter(valid)); });
  return utf8::utf8to16(valid);
}

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for_each_character(text, [&](char32_t code) {
    const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    utf8::unchecked::append(control || reorders ? kReplacement : code, std::back_inserter(out));
  });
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
