// PTRACE_SEIZE and PTRACE_INTERRUPT stop a thread without sending it a signal, and the kernel lets it go when the
// tracing thread ends for any reason. So the tracing is done by a thread of its own, and stops are only peeked at:
// a signal that a thread was about to take then stays with it even if heaproot is killed.
#include <elf.h>
#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <future>
#include <map>
#include <thread>

#include "base/procfs.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"
#include "dumpreader/sources/live/refusal.h"

namespace heaproot {
namespace {

#if defined(__x86_64__)
constexpr elf::Header kOwnKind{.machine = EM_X86_64};
#elif defined(__aarch64__)
constexpr elf::Header kOwnKind{.machine = EM_AARCH64};
#else
constexpr elf::Header kOwnKind{};
#endif

/// Ctrl-Z would freeze the target along with heaproot.
class NoSuspend {
 public:
  NoSuspend() : previous_(std::signal(SIGTSTP, SIG_IGN)) {}
  NoSuspend(const NoSuspend&) = delete;
  NoSuspend& operator=(const NoSuspend&) = delete;
  ~NoSuspend() { std::signal(SIGTSTP, previous_); }

 private:
  void (*previous_)(int);
};

class Tracer {
 public:
  explicit Tracer(uint32_t pid) : pid_(pid) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() {
    for (const auto& [thread, state] : threads_) {
      if (state.stopped) ::ptrace(PTRACE_DETACH, thread, nullptr, static_cast<long>(state.signal));
    }
  }

  /// A thread may start another before it stops, so this repeats until a listing shows nothing new.
  Status stop_all(Clock::time_point deadline) {
    for (size_t known = SIZE_MAX; known != threads_.size();) {
      known = threads_.size();
      for (const uint32_t thread : procfs::numbered_entries(procfs::path_of(pid_, "task")))
        HR_CHECK(seize(static_cast<pid_t>(thread)));
      for (auto& [thread, state] : threads_) HR_CHECK(await(thread, state, deadline));
    }
    return {};
  }

  std::vector<NativeThread> registers() const {
    std::vector<NativeThread> found;
    const elf::Machine* machine = elf::machine_of(kOwnKind);
    for (const auto& [thread, state] : threads_) {
      std::array<uint8_t, 512> bytes{};
      iovec buffer{bytes.data(), bytes.size()};
      if (!state.stopped || machine == nullptr || ::ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &buffer) != 0)
        continue;
      Cursor cursor(bytes);
      found.push_back(machine->read_thread(thread, cursor, kOwnKind.word_size));
    }
    return found;
  }

 private:
  struct State {
    bool stopped = false;
    bool gone = false;
    int signal = 0;
  };

  Status seize(pid_t thread) {
    if (threads_.contains(thread)) return {};
    // Another tracer may let go between the refusal and the look at its cause, so a refusal must come twice.
    Status refusal;
    for (int attempt = 0; attempt < 2; ++attempt) {
      if (::ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) {
        threads_[thread] = {};
        ::ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
        return {};
      }
      // A thread that is ending is refused like one that is forbidden.
      if (errno == ESRCH || !process_start_time(thread)) break;
      if (!refusal) return refusal;
      refusal = access_failure(pid_, thread);
    }
    threads_[thread] = {.gone = true};
    return {};
  }

  /// Returns the errno of a failure that says nothing about the thread.
  static int poll_thread(pid_t thread, State& state) {
    siginfo_t event{};
    int result = ::waitid(P_PID, thread, &event, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL);
    if (result != 0 && errno == EINVAL) {
      // Before Linux 4.7 only waitpid takes __WALL. It cannot peek, so a signal then waits for the detach.
      int status = 0;
      result = ::waitpid(thread, &status, WNOHANG | __WALL);
      event.si_pid = std::max(result, 0);
      event.si_code = WIFSTOPPED(status) ? CLD_TRAPPED : CLD_EXITED;
      event.si_status = status >> 8;
    }
    if (result < 0 && errno != ECHILD) return errno == EINTR ? 0 : errno;
    if (result >= 0 && event.si_pid == 0) return 0;
    state.stopped = result >= 0 && (event.si_code == CLD_TRAPPED || event.si_code == CLD_STOPPED);
    state.gone = !state.stopped;
    // The high bits are set for a stop that ptrace caused, and clear when the thread was about to take a signal.
    if (event.si_code == CLD_TRAPPED && event.si_status >> 8 == 0) state.signal = event.si_status;
    return 0;
  }

  Status await(pid_t thread, State& state, Clock::time_point deadline) const {
    for (int attempt = 0; !state.stopped && !state.gone; ++attempt) {
      if (const int error = poll_thread(thread, state); error != 0) {
        return fail(ErrorCode::Io, fmt::format("cannot wait for thread {} of process {}, so the process was let go: {}",
                                               thread, pid_, std::generic_category().message(error)));
      }
      if (state.stopped || state.gone) break;
      if (Clock::now() > deadline) {
        return fail(
            ErrorCode::LimitExceeded,
            fmt::format("thread {} of process {} did not stop in time, so the process was let go", thread, pid_),
            {{"Allow a longer --max-pause. A thread that waits for a disk or a network mount cannot be stopped.", ""}});
      }
      if (attempt < 50) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
    }
    return {};
  }

  uint32_t pid_;
  std::map<pid_t, State> threads_;
};

}  // namespace

Status while_stopped(uint32_t pid, Clock::time_point deadline,
                     const std::function<Status(std::vector<NativeThread>)>& use) {
  const NoSuspend no_suspend;
  return std::async(std::launch::async,
                    [&]() -> Status {
                      Tracer tracer(pid);
                      HR_CHECK(tracer.stop_all(deadline));
                      std::vector<NativeThread> threads = tracer.registers();
                      if (threads.empty()) return no_such_process(pid);
                      return use(std::move(threads));
                    })
      .get();
}

}  // namespace heaproot
