// A process that is suspended stays so if its suspender is killed. Attaching a debug object suspends every thread too,
// but the kernel lets them go when that object closes, for any reason. It is attached through ntdll because
// DebugActiveProcess also starts a thread with a breakpoint in the process, and at first has it die with its debugger.
#include "dumpreader/sources/live/windows_access.h"
// windows.h must come first.
#include <fmt/core.h>
#include <tlhelp32.h>
#include <winternl.h>

#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/windows_context.h"

namespace heaproot {
namespace {

class Attachment {
 public:
  explicit Attachment(HANDLE process) : process_(process) {}
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    if (attached_) win32::ntdll_function<Link>("NtRemoveProcessDebug")(process_, debug_object_.get());
  }

  NTSTATUS attach() {
    using Create = NTSTATUS NTAPI(HANDLE*, ACCESS_MASK, OBJECT_ATTRIBUTES*, ULONG);
    constexpr ACCESS_MASK kAllAccess = 0x1F000F;
    constexpr ULONG kDoNotKillOnClose = 0;
    OBJECT_ATTRIBUTES unnamed{sizeof unnamed};
    HANDLE object = nullptr;
    NTSTATUS status =
        win32::ntdll_function<Create>("NtCreateDebugObject")(&object, kAllAccess, &unnamed, kDoNotKillOnClose);
    if (status < 0) return status;
    debug_object_ = win32::own(object);
    status = win32::ntdll_function<Link>("NtDebugActiveProcess")(process_, object);
    attached_ = status >= 0;
    return status;
  }

 private:
  using Link = NTSTATUS NTAPI(HANDLE, HANDLE);

  HANDLE process_;
  win32::Handle debug_object_;
  bool attached_ = false;
};

/// Returns only once the thread has really stopped. Nothing if it has ended.
std::optional<NativeThread> stopped_thread(DWORD id, bool is_32_bit) {
  const win32::Handle thread = win32::own(::OpenThread(THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION, FALSE, id));
  const auto parse = [&](Arch arch, const auto& context) {
    return read_windows_context(id, arch, {reinterpret_cast<const uint8_t*>(&context), sizeof context});
  };
  if (is_32_bit) {
    WOW64_CONTEXT context{};
    context.ContextFlags = WOW64_CONTEXT_CONTROL | WOW64_CONTEXT_INTEGER;
    return thread && ::Wow64GetThreadContext(thread.get(), &context) ? parse(Arch::X86, context) : std::nullopt;
  }
  CONTEXT context{};
  context.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER;
  return thread && ::GetThreadContext(thread.get(), &context) ? parse(Arch::X64, context) : std::nullopt;
}

std::vector<NativeThread> stopped_threads(uint32_t pid, bool is_32_bit) {
  std::vector<NativeThread> threads;
  const win32::Handle listing = win32::own(::CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
  THREADENTRY32 entry{sizeof entry};
  for (BOOL more = ::Thread32First(listing.get(), &entry); more; more = ::Thread32Next(listing.get(), &entry)) {
    if (entry.th32OwnerProcessID != pid) continue;
    // One whose registers cannot be had is still listed, so that its whole stack is scanned.
    threads.push_back(stopped_thread(entry.th32ThreadID, is_32_bit).value_or(NativeThread{entry.th32ThreadID}));
  }
  return threads;
}

tl::unexpected<Error> attach_failure(uint32_t pid, HANDLE process, NTSTATUS status) {
  if (::WaitForSingleObject(process, 0) == WAIT_OBJECT_0) return no_such_process(pid);
  if (BOOL debugged = FALSE; ::CheckRemoteDebuggerPresent(process, &debugged) && debugged) {
    return fail(
        ErrorCode::PermissionDenied,
        fmt::format("cannot attach to process {}: a debugger, ProcDump or another heaproot is already attached", pid),
        {{"Detach it, or wait until it has finished.", ""}});
  }
  return fail(ErrorCode::PermissionDenied,
              fmt::format("cannot attach to process {}: Windows refuses to stop it (status {:#x})", pid,
                          static_cast<uint32_t>(status)),
              {{"Have the runtime dump itself instead.",
                fmt::format("dotnet-dump collect --type Full -p {} -o app.dmp", pid)}});
}

}  // namespace

Status while_stopped(uint32_t pid, Clock::time_point /*deadline*/,
                     const std::function<Status(std::vector<NativeThread>)>& use) {
  // Nothing is written, but Wine asks that right of a debugger.
  constexpr DWORD kAccess = PROCESS_SUSPEND_RESUME | PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_VM_WRITE;
  HR_TRY(process, win32::open_process(pid, kAccess));
  Attachment attachment(process.get());
  if (const NTSTATUS status = attachment.attach(); status < 0) return attach_failure(pid, process.get(), status);
  std::vector<NativeThread> threads = stopped_threads(pid, win32::is_wow64(process.get()));
  if (threads.empty()) return no_such_process(pid);
  return use(std::move(threads));
}

}  // namespace heaproot
