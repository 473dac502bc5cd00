#include <fmt/core.h>
#include <linux/capability.h>
#include <unistd.h>

#include "base/procfs.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/live/refusal.h"

namespace heaproot {

Error explain_refusal(const AccessFacts& facts) {
  const Hint as_root{"Run heaproot as root; in a container, grant it CAP_SYS_PTRACE (docker: --cap-add SYS_PTRACE).",
                     fmt::format("sudo heaproot collect -p {} -o app.hrsnap", facts.pid)};
  const Hint by_runtime{
      "Or, as the process's user, have the runtime dump itself, for which heaproot needs no ptrace permission.",
      fmt::format("heaproot collect -p {} -o app.hrsnap --via ipc", facts.pid)};
  const auto refusal = [&](const std::string& cause, const Hint& cure) {
    return Error{ErrorCode::PermissionDenied,
                 fmt::format("cannot attach to process {}: {}", facts.pid, cause),
                 {cure, by_runtime}};
  };
  if (facts.is_being_captured) {
    return {
        ErrorCode::PermissionDenied,
        fmt::format("another heaproot, process {}, is capturing process {} at this moment", facts.tracer, facts.pid),
        {{"Try again when it has finished.", ""}}};
  }
  if (facts.tracer != 0) {
    return {ErrorCode::PermissionDenied,
            fmt::format("cannot attach to process {}: a debugger or tracer, process {}, is already attached", facts.pid,
                        facts.tracer),
            {{"Detach it, or wait until it has finished.", ""}}};
  }
  if (facts.yama_scope >= 3) {
    return refusal("Yama forbids ptrace on this machine (kernel.yama.ptrace_scope is 3)",
                   {"Lowering it needs a reboot.", ""});
  }
  if (!facts.has_ptrace_capability) {
    if (facts.own_user != facts.target_user) {
      return refusal(fmt::format("it runs as uid {}, and heaproot as uid {} without CAP_SYS_PTRACE", facts.target_user,
                                 facts.own_user),
                     as_root);
    }
    if (facts.yama_scope > 0) {
      return refusal(
          fmt::format("Yama restricts ptrace (kernel.yama.ptrace_scope is {}), and heaproot lacks CAP_SYS_PTRACE",
                      facts.yama_scope),
          as_root);
    }
    return refusal("it has privileges that heaproot lacks or is not dumpable, so CAP_SYS_PTRACE is needed", as_root);
  }
  return refusal("a seccomp, AppArmor or SELinux policy forbids ptrace",
                 {"Allow ptrace and process_vm_readv in that policy.", ""});
}

tl::unexpected<Error> access_failure(uint32_t pid, uint32_t thread) {
  if (!process_start_time(pid)) return no_such_process(pid);
  const auto text = [](const std::string& path) { return procfs::read_text(path).value_or(""); };
  const std::string status = text(procfs::path_of(thread != 0 ? thread : pid, "status"));
  const uint64_t capabilities = procfs::number_after(text("/proc/self/status"), "CapEff:", 16).value_or(0);
  // The kernel names the tracing thread, whose id no list of processes shows.
  const auto tracing_thread = static_cast<uint32_t>(procfs::number_after(status, "TracerPid:").value_or(0));
  const std::string tracer = text(procfs::path_of(tracing_thread, "status"));
  return tl::unexpected(
      explain_refusal({.pid = pid,
                       .own_user = ::geteuid(),
                       .target_user = procfs::number_after(status, "Uid:").value_or(0),
                       .has_ptrace_capability = (capabilities >> CAP_SYS_PTRACE & 1) != 0,
                       .tracer = procfs::number_after(tracer, "Tgid:").value_or(tracing_thread),
                       .yama_scope = procfs::number_after(text("/proc/sys/kernel/yama/ptrace_scope"), "").value_or(0),
                       .is_being_captured = tracer.starts_with("Name:\theaproot")}));
}

}  // namespace heaproot
