// What the *_windows.cpp files share. Text is UTF-8 everywhere but in calls to Windows.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace heaproot::win32 {

struct CloseHandleOf {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, CloseHandleOf>;

/// Empty for both of the values that mean failure.
inline Handle own(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

/// Splits a command line as the C runtime does.
std::vector<std::string> split_command_line(const std::wstring& line);

/// "cannot ACTION: REASON", for the calling thread's last error.
tl::unexpected<Error> last_failure(const std::string& action, std::vector<Hint> hints = {});

/// A function of ntdll.dll, which has no import library in every toolchain.
template <typename Function>
Function* ntdll_function(const char* name) {
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), name)));
}

}  // namespace heaproot::win32
