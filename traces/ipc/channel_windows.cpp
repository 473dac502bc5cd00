// The runtime listens at the named pipe dotnet-diagnostic-PID.
#include <fmt/core.h>
#include <windows.h>
// It needs the types of windows.h.
#include <sddl.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/file.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/live/windows_access.h"
#include "traces/ipc/channel.h"

namespace heaproot::traces {
namespace {

constexpr DWORD kPipeTimeoutMs = 10'000;

/// Overlapped, because only such a read can be given up.
class PipeChannel final : public Channel {
 public:
  explicit PipeChannel(HANDLE pipe) : pipe_(pipe) {}
  ~PipeChannel() override {
    ::CloseHandle(pipe_);
    ::CloseHandle(finished_);
  }

  bool write(ByteView bytes) override {
    while (!bytes.empty()) {
      OVERLAPPED transfer{};
      transfer.hEvent = finished_;
      const BOOL done = ::WriteFile(pipe_, bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, &transfer);
      const size_t count = await(done, transfer, kPipeTimeoutMs).value_or(0);
      if (count == 0) return false;
      bytes = bytes.subspan(count);
    }
    return true;
  }

  std::optional<size_t> read(ByteBuffer out, std::chrono::milliseconds timeout) override {
    OVERLAPPED transfer{};
    transfer.hEvent = finished_;
    const auto size = static_cast<DWORD>(std::min<size_t>(out.size(), kMiB));
    const BOOL done = ::ReadFile(pipe_, out.data(), size, nullptr, &transfer);
    return await(done, transfer, static_cast<DWORD>(timeout.count()));
  }

 private:
  /// A transfer may complete while it is being cancelled, and then counts.
  std::optional<size_t> await(BOOL done, OVERLAPPED& transfer, DWORD timeout_ms) {
    if (done == FALSE && ::GetLastError() != ERROR_IO_PENDING) return 0;
    if (done == FALSE && ::WaitForSingleObject(finished_, timeout_ms) != WAIT_OBJECT_0) ::CancelIoEx(pipe_, &transfer);
    DWORD count = 0;
    if (::GetOverlappedResult(pipe_, &transfer, &count, TRUE) == FALSE && ::GetLastError() != ERROR_OPERATION_ABORTED)
      return 0;
    return count > 0 ? std::optional<size_t>(count) : std::nullopt;
  }

  HANDLE pipe_;
  HANDLE finished_ = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
};

/// The SID of the account that a process runs under, as text. Empty if it cannot be had.
std::string account_of(HANDLE process) {
  HANDLE token = nullptr;
  if (::OpenProcessToken(process, TOKEN_QUERY, &token) == FALSE) return {};
  const win32::Handle owned(token);
  alignas(TOKEN_USER) std::array<uint8_t, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
  DWORD size = 0;
  char* text = nullptr;
  if (::GetTokenInformation(token, TokenUser, user.data(), static_cast<DWORD>(user.size()), &size) == FALSE ||
      ::ConvertSidToStringSidA(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text) == FALSE)
    return {};
  std::string account = text;
  ::LocalFree(text);
  return account;
}

}  // namespace

Result<std::unique_ptr<Channel>> open_channel(uint32_t pid) {
  const std::string name = fmt::format(R"(\\.\pipe\dotnet-diagnostic-{})", pid);
  // The server has one instance, which is busy or absent for a moment after each connection.
  constexpr int kAttempts = 20;
  constexpr DWORD kPauseMs = 50;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    if (!process_start_time(pid)) return no_such_process(pid);
    // At this level of impersonation, whoever owns the pipe cannot act as the caller.
    HANDLE pipe = ::CreateFileA(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr, OPEN_EXISTING,
                                FILE_FLAG_OVERLAPPED | SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION, nullptr);
    if (pipe != INVALID_HANDLE_VALUE) {
      auto channel = std::make_unique<PipeChannel>(pipe);
      ULONG server = 0;
      if (::GetNamedPipeServerProcessId(pipe, &server) != FALSE && server != pid) break;
      return channel;
    }
    const DWORD reason = ::GetLastError();
    if (reason == ERROR_ACCESS_DENIED) {
      return fail(ErrorCode::PermissionDenied, fmt::format("the diagnostics pipe of process {} is another user's", pid),
                  {{"Run heaproot as that user, or as an administrator.", ""}});
    }
    if (reason != ERROR_PIPE_BUSY || ::WaitNamedPipeA(name.c_str(), kPipeTimeoutMs / kAttempts) == FALSE)
      ::Sleep(kPauseMs);
  }
  return fail(ErrorCode::NoClr,
              fmt::format("process {} has no diagnostics pipe: it is not .NET Core 3.0 or later, or was started with "
                          "DOTNET_EnableDiagnostics=0",
                          pid),
              {{"List the .NET processes.", "heaproot ps"}});
}

Result<ExchangeFolder> make_exchange_folder(uint32_t pid) {
  HR_CHECK(open_channel(pid));
  HR_TRY(process, win32::open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION));
  const std::string writer = account_of(process.get());
  if (writer.empty()) {
    return win32::last_failure(fmt::format("tell the account of process {}", pid),
                               {{"Run heaproot as that user, or as an administrator.", ""}});
  }
  // The process writes the dump itself, and a service has an account of its own. Only those two get any right to it.
  const std::string rights =
      fmt::format("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;{})", account_of(::GetCurrentProcess()), writer);
  const std::string path = fmt::format("{}\\heaproot-{:08x}", temporary_folder(), std::random_device()());
  SECURITY_ATTRIBUTES attributes{.nLength = sizeof attributes};
  const bool is_described = ::ConvertStringSecurityDescriptorToSecurityDescriptorA(
                                rights.c_str(), SDDL_REVISION_1, &attributes.lpSecurityDescriptor, nullptr) != FALSE;
  const std::unique_ptr<void, decltype(&::LocalFree)> descriptor(attributes.lpSecurityDescriptor, ::LocalFree);
  if (!is_described || ::CreateDirectoryW(win32::widen(path).c_str(), &attributes) == FALSE)
    return win32::last_failure("make the folder " + path);
  return ExchangeFolder{path, path};
}

bool heap_dump_suffices() { return false; }

}  // namespace heaproot::traces
