// In GCC 12, std::filesystem::path gives UTF-8 but reads narrow strings through mbrtowc, in a C library that
// knows no UTF-8. For that compiler, the linker sends calls of mbrtowc here.
#ifdef __MINGW32__
#include <utf8.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <cwchar>

/// A character beyond 16 bits takes two calls: the first gives its high surrogate and consumes three bytes, and the
/// second gives the low one, kept in `state`, and consumes the last byte. An invalid byte stands for itself.
extern "C" size_t __wrap_mbrtowc(wchar_t* out, const char* text, size_t size, std::mbstate_t* state) {
  constexpr auto kIncomplete = static_cast<size_t>(-2);
  if (text == nullptr || out == nullptr || state == nullptr) return 0;
  if (size == 0) return kIncomplete;
  char16_t pending = 0;
  std::memcpy(&pending, state, sizeof pending);
  *state = {};
  const auto first = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(first);
  if (pending != 0 || length < 2 || !utf8::is_valid(text, text + std::min(length, size))) {
    *out = static_cast<wchar_t>(pending != 0 ? pending : first);
    return *out == 0 ? 0 : 1;
  }
  std::array<char16_t, 2> units{};
  utf8::unchecked::utf8to16(text, text + length, units.begin());
  *out = static_cast<wchar_t>(units[0]);
  std::memcpy(state, &units[1], sizeof units[1]);
  return std::min<size_t>(length, 3);
}
#endif
