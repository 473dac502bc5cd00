#include "base/win32.h"
// windows.h must come first.
#include <fmt/core.h>
#include <shellapi.h>

#include <array>

#include "base/text.h"

namespace heaproot::win32 {

std::wstring widen(std::string_view text) {
  std::wstring wide(text.size(), 0);
  const int size = static_cast<int>(text.size());
  wide.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view text) {
  return utf16_to_utf8({reinterpret_cast<const uint8_t*>(text.data()), 2 * text.size()});
}

std::vector<std::string> split_command_line(const std::wstring& line) {
  int count = 0;
  wchar_t** words = line.empty() ? nullptr : ::CommandLineToArgvW(line.c_str(), &count);
  std::vector<std::string> found;
  for (int index = 0; index < count; ++index) found.push_back(narrow(words[index]));
  ::LocalFree(words);
  return found;
}

tl::unexpected<Error> last_failure(const std::string& action, std::vector<Hint> hints) {
  const DWORD number = ::GetLastError();
  ErrorCode code = ErrorCode::Io;
  if (number == ERROR_FILE_NOT_FOUND || number == ERROR_PATH_NOT_FOUND || number == ERROR_INVALID_NAME)
    code = ErrorCode::NotFound;
  if (number == ERROR_ACCESS_DENIED) code = ErrorCode::PermissionDenied;
  std::array<wchar_t, 512> text{};
  const DWORD length = ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, number, 0,
                                        text.data(), static_cast<DWORD>(text.size()), nullptr);
  std::string reason = length == 0 ? fmt::format("error {}", number) : narrow({text.data(), length});
  reason.erase(reason.find_last_not_of(".\r\n ") + 1);
  return fail(code, fmt::format("cannot {}: {}", action, reason), std::move(hints));
}

}  // namespace heaproot::win32
