#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "base/file.h"

namespace heaproot {
namespace {

tl::unexpected<Error> system_failure(const std::string& action, std::vector<Hint> hints = {}) {
  const int number = errno;
  ErrorCode code = ErrorCode::Io;
  if (number == ENOENT || number == ENOTDIR) code = ErrorCode::NotFound;
  if (number == EACCES || number == EPERM) code = ErrorCode::PermissionDenied;
  return fail(code, fmt::format("cannot {}: {}", action, std::generic_category().message(number)), std::move(hints));
}

tl::unexpected<Error> temporary_file_failure() {
  return system_failure(
      "write a temporary file in " + temporary_folder(),
      {{"Set TMPDIR to a writable folder with room for an unpacked dump or a copy of the heap.", ""}});
}

bool write_all(int descriptor, ByteView bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<ssize_t>(written, 0));
  }
  return true;
}

Result<File> copy_stream(int descriptor, const std::string& path) {
  HR_TRY(copy, File::temporary());
  std::vector<uint8_t> buffer(kMiB);
  while (true) {
    const ssize_t count = ::read(descriptor, buffer.data(), buffer.size());
    if (count == 0) return std::move(copy);
    if (count < 0 && errno != EINTR) return system_failure("read " + path);
    if (count > 0) HR_CHECK(copy.append(ByteView(buffer).first(count)));
  }
}

/// Opens a file without a name, which a kill cannot leave behind. Returns -1 where the system has no such files.
int open_unnamed([[maybe_unused]] const std::filesystem::path& folder, [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  return ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#else
  return -1;
#endif
}

}  // namespace

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

Result<File> File::open(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return system_failure("open " + path);
  File file(descriptor, 0);
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) return system_failure("open " + path);
  if (S_ISFIFO(status.st_mode)) return copy_stream(descriptor, path);
  if (!S_ISREG(status.st_mode)) {
    return fail(ErrorCode::UnknownFormat,
                fmt::format("this is a {}, not a file", S_ISDIR(status.st_mode) ? "folder" : "device"));
  }
  file.size_ = status.st_size;
  return file;
}

Result<File> File::read_standard_input() {
  if (::isatty(STDIN_FILENO) == 1) return fail(ErrorCode::Usage, "stdin is a terminal; pipe a file into heaproot");
  return copy_stream(STDIN_FILENO, "stdin");
}

Result<File> File::duplicate() const {
  const int descriptor = ::fcntl(static_cast<int>(handle_), F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) return system_failure("open a file once more");
  return File(descriptor, size_);
}

Result<File> File::temporary() {
  if (const int unnamed = open_unnamed(temporary_folder(), S_IRUSR | S_IWUSR); unnamed >= 0) return File(unnamed, 0);
  std::string path = temporary_folder() + "/heaproot-XXXXXX";
  const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return temporary_file_failure();
  ::unlink(path.c_str());
  return File(descriptor, 0);
}

File::~File() {
  if (handle_ >= 0) ::close(static_cast<int>(handle_));
}

size_t File::read(FileOffset offset, ByteBuffer out) const {
  size_t done = 0;
  while (done < out.size() && offset < size_) {
    const ssize_t count =
        ::pread(static_cast<int>(handle_), out.data() + done, out.size() - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += count;
  }
  return done;
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
Status File::write_at_end(ByteView bytes) {
  return write_all(static_cast<int>(handle_), bytes) ? Status() : temporary_file_failure();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file.
Status File::add_hole(Bytes size) {
  const int descriptor = static_cast<int>(handle_);
  const auto end = static_cast<off_t>(size_ + size);
  if (::ftruncate(descriptor, end) != 0 || ::lseek(descriptor, end, SEEK_SET) != end) return temporary_file_failure();
  return {};
}

Result<std::unique_ptr<StagedFile>> StagedFile::create(const std::string& path, std::filesystem::perms permissions) {
  std::error_code ignored;
  std::filesystem::path destination = std::filesystem::canonical(path, ignored);  // Write through a symbolic link.
  if (destination.empty()) destination = path;
  const auto mode = static_cast<mode_t>(permissions);
  // An unnamed file can be given a name only through /proc.
  int descriptor = ::access("/proc/self/fd", F_OK) == 0
                       ? open_unnamed(destination.has_parent_path() ? destination.parent_path() : ".", mode)
                       : -1;
  const std::string interim = descriptor < 0 ? interim_path_beside(destination) : "";
  if (descriptor < 0) descriptor = ::open(interim.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0) return system_failure("write " + path);
  return std::unique_ptr<StagedFile>(new StagedFile(descriptor, destination, interim));
}

StagedFile::~StagedFile() {
  if (!interim_path_.empty()) ::unlink(interim_path_.c_str());
}

Status StagedFile::write(FileOffset offset, ByteView bytes) {
  const int descriptor = static_cast<int>(file_.handle_);
  if (::lseek(descriptor, static_cast<off_t>(offset), SEEK_SET) < 0 || !write_all(descriptor, bytes))
    return system_failure("write " + path_);
  file_.size_ = std::max(file_.size_, offset + bytes.size());
  return {};
}

Status StagedFile::commit() {
  if (::fsync(static_cast<int>(file_.handle_)) != 0) return system_failure("write " + path_);
  if (interim_path_.empty()) {
    const std::string own = fmt::format("/proc/self/fd/{}", file_.handle_);
    // linkat cannot replace a file, and rename can.
    const std::string interim = interim_path_beside(path_);
    if (::linkat(AT_FDCWD, own.c_str(), AT_FDCWD, interim.c_str(), AT_SYMLINK_FOLLOW) != 0)
      return system_failure("write " + path_);
    interim_path_ = interim;
  }
  if (::rename(interim_path_.c_str(), path_.c_str()) != 0) return system_failure("write " + path_);
  interim_path_.clear();
  return {};
}

Status OutputFile::open_if_device() {
  std::error_code ignored;
  const std::filesystem::file_status existing = std::filesystem::status(path_, ignored);
  if (!std::filesystem::exists(existing) || std::filesystem::is_regular_file(existing)) return {};
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return system_failure("write " + path_);
  device_ = File(descriptor, 0);
  return {};
}

Status OutputFile::write_to_device(ByteView bytes) {
  return write_all(static_cast<int>(device_->handle_), bytes) ? Status() : system_failure("write " + path_);
}

}  // namespace heaproot
