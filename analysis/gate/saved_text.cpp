#include "analysis/gate/saved_text.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

void replace_each(std::string& text, std::string_view old_part, std::string_view new_part) {
  std::string out;
  size_t done = 0;
  for (size_t found = 0; (found = text.find(old_part, done)) != std::string::npos; done = found + old_part.size())
    out.append(text, done, found - done).append(new_part);
  text = out.append(text, done);
}

bool is_utf8(std::string text) {
  std::erase_if(text, [](char letter) { return static_cast<uint8_t>(letter) < ' '; });
  return printable(text) == text;
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view kFrom0x80 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  std::string wide;
  for (const uint8_t byte : as_bytes(bytes)) {
    const char16_t unit = byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte;
    wide += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  }
  return utf16_to_utf8(as_bytes(wide));
}

}  // namespace

std::string decode_saved_text(std::string_view bytes) {
  std::string text(bytes);
  // Without a mark, UTF-16 shows by the zero half of its first character.
  const bool big_endian = text.starts_with("\xFE\xFF") || text.starts_with('\0');
  if (big_endian || text.starts_with("\xFF\xFE") || text.find('\0') == 1) {
    for (size_t index = 0; big_endian && index + 1 < text.size(); index += 2) std::swap(text[index], text[index + 1]);
    text = utf16_to_utf8(as_bytes(text));
  } else if (!is_utf8(text)) {
    text = from_windows_1252(text);
  }
  replace_each(text, "\uFEFF", "");
  replace_each(text, "\u00A0", " ");
  replace_each(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace heaproot
