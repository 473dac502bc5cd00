#include <fmt/core.h>

#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/live/windows_access.h"

namespace heaproot::win32 {
namespace {

/// An elevated process has it, but turned off.
bool enable_debug_privilege() {
  HANDLE token = nullptr;
  if (!::OpenProcessToken(::GetCurrentProcess(), TOKEN_ADJUST_PRIVILEGES, &token)) return false;
  const Handle owned(token);
  TOKEN_PRIVILEGES wanted{};
  wanted.PrivilegeCount = 1;
  wanted.Privileges[0].Attributes = SE_PRIVILEGE_ENABLED;
  return ::LookupPrivilegeValueW(nullptr, L"SeDebugPrivilege", &wanted.Privileges[0].Luid) &&
         ::AdjustTokenPrivileges(token, FALSE, &wanted, 0, nullptr, nullptr) && ::GetLastError() == ERROR_SUCCESS;
}

}  // namespace

Result<Handle> open_process(uint32_t pid, DWORD access) {
  static const bool kPrivileged = enable_debug_privilege();
  Handle process = own(::OpenProcess(access | SYNCHRONIZE, FALSE, pid));
  if (!process && ::GetLastError() == ERROR_ACCESS_DENIED) {
    const Hint by_runtime{"Or have the runtime dump itself.",
                          fmt::format("dotnet-dump collect --type Full -p {} -o app.dmp", pid)};
    return fail(ErrorCode::PermissionDenied,
                fmt::format("cannot attach to process {}: {}", pid,
                            kPrivileged ? "Windows or security software protects it"
                                        : "it is elevated or another user's, and heaproot lacks the debug privilege"),
                {{"Run heaproot from an elevated prompt, and let security software allow it.", ""}, by_runtime});
  }
  // Windows ignores the two low bits of an id, and keeps a process that has ended while anyone holds it open.
  if (!process || pid % 4 != 0 || ::WaitForSingleObject(process.get(), 0) == WAIT_OBJECT_0) return no_such_process(pid);
  return process;
}

std::string image_path(HANDLE process) {
  std::wstring path(32768, 0);
  auto size = static_cast<DWORD>(path.size());
  return ::QueryFullProcessImageNameW(process, 0, path.data(), &size) ? narrow({path.data(), size}) : "";
}

bool is_wow64(HANDLE process) {
  BOOL answer = FALSE;
  return ::IsWow64Process(process, &answer) && answer;
}

}  // namespace heaproot::win32
