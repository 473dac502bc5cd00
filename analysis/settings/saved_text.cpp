#include "analysis/settings/saved_text.h"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/file.h"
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

/// The C library's iconv is missing on Windows and cannot load its code pages in a static binary.
std::string from_windows_1252(std::string_view bytes) {
  // All other bytes are their own code points. The five that the code page leaves undefined become question marks.
  constexpr std::u16string_view kFrom0x80 = u"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  std::string text;
  for (const uint8_t byte : as_bytes(bytes))
    utf8::append(byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte, text);
  return text;
}

}  // namespace

std::string decode_saved_text(std::string_view bytes) {
  std::string text(bytes);
  // UTF-16 without a byte order mark is known by the zero byte in its first character, which is ASCII in a budget.
  const bool big_endian = text.starts_with("\xFE\xFF") || text.starts_with('\0');
  if (big_endian || text.starts_with("\xFF\xFE") || text.find('\0') == 1) {
    for (size_t index = 0; big_endian && index + 1 < text.size(); index += 2) std::swap(text[index], text[index + 1]);
    text = utf16_to_utf8(as_bytes(text));
  } else if (!utf8::is_valid(text)) {
    text = from_windows_1252(text);
  }
  replace_each(text, "\uFEFF", "");
  replace_each(text, "\u00A0", " ");
  replace_each(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  return text;
}

Result<std::string> read_settings_file(const std::string& path, std::string_view kind) {
  constexpr Bytes kLargestSettings = 4 * kMiB;
  auto file = File::open(path);
  if (!file) return fail(ErrorCode::Usage, file.error().message);
  if (file->size() > kLargestSettings)
    return fail(ErrorCode::Usage, fmt::format("{} has {}, so it is no {}", path, format_bytes(file->size()), kind));
  std::vector<uint8_t> bytes(file->size());
  if (file->read(0, bytes) != bytes.size()) return fail(ErrorCode::Io, "cannot read " + path);
  return std::string(as_text(bytes));
}

}  // namespace heaproot
