#include "analysis/settings/toml_letters.h"

#include <utf8.h>

namespace heaproot {
namespace {

/// The start of Unicode's last plane, which is all for private use. A character's stand-in is this far above it.
constexpr char32_t kStandInOffset = 0x100000;

/// Those that toml++'s is_non_ascii_horizontal_whitespace takes for impossible.
bool is_unsafe_for_toml(char32_t code) {
  return (code >= 0xA1 && code <= 0x499) || (code >= 0x2C5E && code <= 0x3057 && code != 0x3000) ||
         (code >= 0xFB26 && code <= 0xFEFE);
}

}  // namespace

std::string hide_letters_from_toml(std::string_view text) {
  std::u32string codes = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& code : codes) {
    if (is_unsafe_for_toml(code)) code += kStandInOffset;
  }
  return utf8::utf32to8(codes);
}

std::string restore_letters_from_toml(std::string_view text) {
  // toml++ may cut a long message in the middle of a character.
  std::u32string codes = utf8::utf8to32(utf8::replace_invalid(text));
  for (char32_t& code : codes) {
    if (code >= kStandInOffset && is_unsafe_for_toml(code - kStandInOffset)) code -= kStandInOffset;
  }
  return utf8::utf32to8(codes);
}

}  // namespace heaproot
