// The runtime listens at $TMPDIR/dotnet-diagnostic-PID-KEY-socket, with its own TMPDIR and its own view of its id.
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/file.h"
#include "base/procfs.h"
#include "dumpreader/sources/live/processes.h"
#include "traces/ipc/channel.h"

namespace heaproot::traces {
namespace {

class SocketChannel final : public Channel {
 public:
  ~SocketChannel() override {
    if (socket_ >= 0) ::close(socket_);
  }

  /// 0, or else errno's reason. A path through /proc/PID/root may be too long for an address, unlike a descriptor's.
  int connect(const std::filesystem::path& path, uint32_t pid) {
    // A stopped process accepts nothing, and its backlog may be full.
    const timeval timeout{.tv_sec = 10};
    ::setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    const int folder = ::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) return errno;
    sockaddr_un address{.sun_family = AF_UNIX};
    constexpr size_t kLongestPath = sizeof address.sun_path - 1;
    const std::string short_path = fmt::format("/proc/self/fd/{}/{}", folder, path.filename().string());
    (path.native().size() <= kLongestPath ? path.native() : short_path).copy(address.sun_path, kLongestPath);
    const int failure = ::connect(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
    ::close(folder);
    if (failure != 0) return failure;
    // Anyone can put a socket of that name into /tmp, and processes in different containers share ids. The id is 0 if
    // the peer's cannot be told.
    ucred peer{};
    socklen_t size = sizeof peer;
    ::getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return peer.pid == 0 || static_cast<uint32_t>(peer.pid) == pid ? 0 : ECONNREFUSED;
  }

  bool write(ByteView bytes) override {
    while (!bytes.empty()) {
      const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EINTR) return false;
      if (sent > 0) bytes = bytes.subspan(sent);
    }
    return true;
  }

  std::optional<size_t> read(ByteBuffer out, std::chrono::milliseconds timeout) override {
    pollfd waiting{.fd = socket_, .events = POLLIN};
    if (::poll(&waiting, 1, static_cast<int>(timeout.count())) <= 0) return std::nullopt;
    const ssize_t count = ::recv(socket_, out.data(), out.size(), 0);
    if (count < 0 && errno == EINTR) return std::nullopt;
    return count < 0 ? 0 : count;
  }

 private:
  int socket_ = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

/// The last number on the line of /proc/PID/status that starts with `key`.
std::optional<uint32_t> last_status_number(uint32_t pid, std::string_view key) {
  std::istringstream lines(procfs::read_text(procfs::path_of(pid, "status")).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return procfs::number_after(line.substr(line.find_last_of(" \t") + 1), "");
  }
  return std::nullopt;
}

/// The process's temporary folder, as it names it. Nothing if its environment cannot be read.
std::optional<std::string> temporary_folder_of(uint32_t pid) {
  const std::optional<std::string> environment = procfs::read_text(procfs::path_of(pid, "environ"));
  if (!environment) return std::nullopt;
  constexpr std::string_view kVariable = "TMPDIR=";
  std::istringstream variables(*environment);
  for (std::string variable; std::getline(variables, variable, '\0');) {
    if (variable.starts_with(kVariable) && variable != kVariable) return variable.substr(kVariable.size());
  }
  return "/tmp";
}

/// Where the process's socket may be, the likeliest first.
std::vector<ExchangeFolder> socket_folders(uint32_t pid) {
  std::vector<ExchangeFolder> folders;
  if (const std::optional<std::string> own = temporary_folder_of(pid)) {
    folders.push_back({procfs::path_of(pid, own->starts_with('/') ? "root" : "cwd/") + *own, *own});
    folders.push_back({*own, *own});
  }
  folders.push_back({temporary_folder(), temporary_folder()});
  folders.push_back({"/tmp", "/tmp"});
  return folders;
}

struct Connection {
  std::unique_ptr<Channel> channel;
  ExchangeFolder folder;
};

Result<Connection> connect_to(uint32_t pid) {
  if (!process_start_time(pid)) return no_such_process(pid);
  const std::string prefix = fmt::format("dotnet-diagnostic-{}-", last_status_number(pid, "NSpid:").value_or(pid));
  bool denied = !temporary_folder_of(pid) && last_status_number(pid, "Uid:") != ::geteuid();
  for (const ExchangeFolder& folder : socket_folders(pid)) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder.own_path, error), end; !error && entry != end;
         entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (!name.starts_with(prefix) || !name.ends_with("-socket")) continue;
      auto channel = std::make_unique<SocketChannel>();
      const int failure = channel->connect(entry->path(), pid);
      if (failure == 0) return Connection{std::move(channel), folder};
      denied = denied || failure == EACCES;
    }
  }
  if (denied) {
    return fail(ErrorCode::PermissionDenied, fmt::format("the diagnostics socket of process {} is another user's", pid),
                {{"Run heaproot as that user, or as root.", ""}});
  }
  return fail(ErrorCode::NoClr,
              fmt::format("process {} has no diagnostics socket: it is not .NET, was started with "
                          "DOTNET_EnableDiagnostics=0, or its socket has been deleted from its temporary folder",
                          pid),
              {{"List the .NET processes.", "heaproot ps"}});
}

}  // namespace

Result<std::unique_ptr<Channel>> open_channel(uint32_t pid) {
  HR_TRY(connection, connect_to(pid));
  return std::move(connection.channel);
}

Result<ExchangeFolder> make_exchange_folder(uint32_t pid) {
  // The process has made its socket there, so it can write there.
  HR_TRY(connection, connect_to(pid));
  const ExchangeFolder& parent = connection.folder;
  // The path through /proc ends with the process, which may be before the folder is removed.
  std::error_code ignored;
  const bool is_shared =
      parent.target_path.starts_with('/') && std::filesystem::equivalent(parent.own_path, parent.target_path, ignored);
  std::string path = (is_shared ? parent.target_path : parent.own_path) + "/heaproot-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) {
    return fail(errno == EACCES ? ErrorCode::PermissionDenied : ErrorCode::Io,
                fmt::format("cannot make a folder in {}: {}", parent.own_path, std::generic_category().message(errno)));
  }
  const uint32_t user = last_status_number(pid, "Uid:").value_or(::geteuid());
  if (user != ::geteuid() && ::lchown(path.c_str(), user, static_cast<gid_t>(-1)) != 0) {
    ::rmdir(path.c_str());
    return fail(ErrorCode::PermissionDenied, fmt::format("cannot make a folder that process {} can write to", pid),
                {{"Run heaproot as the user of that process, or as root.", ""}});
  }
  return ExchangeFolder{path, parent.target_path + path.substr(path.rfind('/'))};
}

bool heap_dump_suffices() { return true; }

}  // namespace heaproot::traces
