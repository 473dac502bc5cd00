// In GCC 12, std::filesystem::path gives UTF-8 but reads narrow strings through mbrtowc, in a C library that
// knows no UTF-8. There the linker sends mbrtowc here.
#ifdef __MINGW32__
#include <bit>
#include <cstdint>
#include <cstring>
#include <cwchar>

/// A letter beyond 16 bits takes two calls: its first three bytes make one surrogate, and its last the other.
extern "C" size_t __wrap_mbrtowc(wchar_t* out, const char* text, size_t size, std::mbstate_t* state) {
  constexpr auto kIncomplete = static_cast<size_t>(-2);
  if (text == nullptr || out == nullptr || state == nullptr) return 0;
  if (size == 0) return kIncomplete;
  const auto first = static_cast<uint8_t>(text[0]);
  uint16_t pending = 0;
  std::memcpy(&pending, state, sizeof pending);
  *state = {};
  const int length = std::countl_one(first);
  if (pending != 0 || length < 2) {
    *out = static_cast<wchar_t>(pending != 0 ? pending | (first & 0x3F) : first);
    return *out == 0 ? 0 : 1;
  }
  const size_t taken = length == 2 ? 2 : 3;
  if (size < taken) return kIncomplete;
  uint32_t bits = first & (0x7F >> length);
  for (size_t index = 1; index < taken; ++index) bits = bits << 6 | (text[index] & 0x3F);
  if (length > 3) {
    pending = static_cast<uint16_t>(0xDC00 | (bits & 0xF) << 6);
    std::memcpy(state, &pending, sizeof pending);
    bits = 0xD800 + (bits >> 4) - 0x40;
  }
  *out = static_cast<wchar_t>(bits);
  return taken;
}
#endif
