// Between heaproot and the program stands a keeper process. Orphans of the program become the keeper's children, so
// none can slip away, and the keeper outlives a heaproot that is killed: it sees their socket close, and clears up.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "monitor/child_process.h"

namespace heaproot {
namespace {

constexpr auto kGrace = std::chrono::seconds(3);
constexpr int kKeeperPollMs = 10;
constexpr int kKeeperSocket = 3;

std::vector<uint32_t> descendants_of(pid_t ancestor) {
  std::multimap<uint32_t, uint32_t> children;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    uint32_t pid = 0;
    if (!(std::istringstream(entry->path().filename().string()) >> pid)) continue;
    std::string stat;
    std::getline(std::ifstream(entry->path() / "stat"), stat, '\0');
    // The state and the parent follow the name, which may hold anything.
    std::istringstream fields(stat.substr(stat.rfind(')') + 1));
    std::string state;
    if (uint32_t parent = 0; fields >> state >> parent) children.emplace(parent, pid);
  }
  std::vector<uint32_t> found = {static_cast<uint32_t>(ancestor)};
  for (size_t done = 0; done < found.size(); ++done) {
    while (auto child = children.extract(found[done])) found.push_back(child.mapped());
  }
  found.erase(found.begin());
  return found;
}

void send_number(int socket, int number) { ::send(socket, &number, sizeof number, MSG_NOSIGNAL); }

/// Sends errno to `failure` if the program cannot be run.
[[noreturn]] void become_program(const ChildOptions& options, int input, int failure) {
  ::setsid();  // Without a terminal, it cannot be stopped for using one.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ}) std::signal(signal, SIG_DFL);
  ::dup2(input, STDIN_FILENO);
  for (const auto& [name, value] : options.environment) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<std::string> words = options.arguments;
  if (!options.shell_command.empty()) words = {"/bin/sh", "-c", options.shell_command};
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::execvp(pointers.front(), pointers.data());
  send_number(failure, errno);
  ::_exit(127);
}

/// Reaps what has ended, and reports the program's status. False once no child is left.
bool reap(pid_t program) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = ::waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended == program) send_number(kKeeperSocket, WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }
  return ended == 0;
}

void end_descendants(pid_t program) {
  const auto signal_all = [](int signal) {
    for (const uint32_t pid : descendants_of(::getpid())) ::kill(static_cast<pid_t>(pid), signal);
  };
  if (!reap(program)) return;
  signal_all(SIGTERM);
  const auto start = std::chrono::steady_clock::now();
  // One that became another user's cannot be killed, so the wait has an end.
  while (reap(program) && std::chrono::steady_clock::now() < start + 3 * kGrace) {
    if (std::chrono::steady_clock::now() > start + kGrace) signal_all(SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(kKeeperPollMs));
  }
}

/// Sends 0 or why the program did not start, and later its exit status.
[[noreturn]] void become_keeper(const ChildOptions& options, int socket) {
  ::setsid();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  ::dup2(socket, kKeeperSocket);
  ::fcntl(kKeeperSocket, F_SETFD, FD_CLOEXEC);
  ::closefrom(kKeeperSocket + 1);

  std::array<int, 2> input{};
  std::array<int, 2> failure{};
  const bool connected = ::pipe2(input.data(), O_CLOEXEC) == 0 &&
                         ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, failure.data()) == 0;
  const pid_t program = connected ? ::fork() : -1;
  if (program == 0) become_program(options, input[0], failure[1]);
  int error = program < 0 ? errno : 0;
  if (program > 0) {
    if (!options.hold_input_open) ::close(input[1]);
    ::close(failure[1]);
    ::recv(failure[0], &error, sizeof error, MSG_WAITALL);
  }
  send_number(kKeeperSocket, error);

  for (pollfd closed{kKeeperSocket, POLLIN, 0}; ::poll(&closed, 1, kKeeperPollMs) <= 0;) reap(program);
  end_descendants(program);
  ::_exit(0);
}

class KeptProcess final : public ChildProcess {
 public:
  KeptProcess(pid_t keeper, int socket) : keeper_(keeper), socket_(socket) {}
  KeptProcess(const KeptProcess&) = delete;
  KeptProcess& operator=(const KeptProcess&) = delete;
  ~KeptProcess() override {
    ::close(socket_);
    while (::waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  std::optional<int> exit_status() override {
    int status = 128 + SIGKILL;  // If the keeper itself is gone.
    if (!status_ && ::recv(socket_, &status, sizeof status, MSG_DONTWAIT) >= 0) status_ = status;
    return status_;
  }

  std::vector<uint32_t> family() const override { return descendants_of(keeper_); }

 private:
  pid_t keeper_;
  int socket_;
  std::optional<int> status_;
};

}  // namespace

Result<std::unique_ptr<ChildProcess>> ChildProcess::start(const ChildOptions& options) {
  const auto refuse = [&](int error) {
    const std::string& name = options.shell_command.empty() ? options.arguments.front() : options.shell_command;
    return fail(error == ENOENT ? ErrorCode::NotFound : ErrorCode::Io,
                fmt::format("cannot start {}: {}", name, std::strerror(error)));
  };
  std::array<int, 2> sockets{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return refuse(errno);
  const pid_t keeper = ::fork();
  if (keeper == 0) {
    ::close(sockets[0]);
    become_keeper(options, sockets[1]);
  }
  int error = keeper < 0 ? errno : ECHILD;
  ::close(sockets[1]);
  if (keeper < 0) {
    ::close(sockets[0]);
    return refuse(error);
  }
  auto child = std::make_unique<KeptProcess>(keeper, sockets[0]);
  ::recv(sockets[0], &error, sizeof error, MSG_WAITALL);
  if (error != 0) return refuse(error);
  return child;
}

}  // namespace heaproot
