// The runtime listens at the named pipe dotnet-diagnostic-PID.
#include <fmt/core.h>
#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/file.h"
#include "dumpreader/sources/live/processes.h"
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
  // The folder inherits the rights of the user's own temporary folder.
  const std::string path = fmt::format("{}\\heaproot-{:08x}", temporary_folder(), std::random_device()());
  std::error_code error;
  if (!std::filesystem::create_directory(path, error))
    return fail(ErrorCode::Io, fmt::format("cannot make the folder {}: {}", path, error.message()));
  return ExchangeFolder{path, path};
}

}  // namespace heaproot::traces
