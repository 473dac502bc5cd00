// Files are opened for overlapped use, because Windows lets only one thread at a time use any other handle.
#include "base/win32.h"
// windows.h must come first.
#include <fmt/core.h>
#include <sddl.h>
#include <winioctl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <vector>

#include "base/file.h"

namespace heaproot {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

HANDLE as_handle(intptr_t value) { return reinterpret_cast<HANDLE>(value); }

/// Starts one request with `start(overlapped)` and waits for it. Returns the bytes moved.
template <typename Start>
std::optional<size_t> await_request(HANDLE file, FileOffset offset, Start start) {
  // The event is not thread_local, because mingw-w64 frees such variables before it runs their destructors.
  const win32::Handle finished(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
  if (!finished) return std::nullopt;
  OVERLAPPED request{};
  request.Offset = static_cast<DWORD>(offset);
  request.OffsetHigh = static_cast<DWORD>(offset >> 32);
  request.hEvent = finished.get();
  DWORD count = 0;
  if (!start(&request) && ::GetLastError() != ERROR_IO_PENDING) return std::nullopt;
  if (!::GetOverlappedResult(file, &request, &count, TRUE)) return std::nullopt;
  return count;
}

DWORD piece_size(size_t size) { return static_cast<DWORD>(std::min<size_t>(size, 16 * kMiB)); }

size_t read_piece(HANDLE file, FileOffset offset, ByteBuffer out) {
  const auto start = [&](OVERLAPPED* request) {
    return ::ReadFile(file, out.data(), piece_size(out.size()), nullptr, request);
  };
  return await_request(file, offset, start).value_or(0);
}

bool write_all(HANDLE file, FileOffset offset, ByteView bytes) {
  const auto start = [&](OVERLAPPED* request) {
    return ::WriteFile(file, bytes.data(), piece_size(bytes.size()), nullptr, request);
  };
  while (!bytes.empty()) {
    const size_t written = await_request(file, offset, start).value_or(0);
    if (written == 0) return false;
    offset += written;
    bytes = bytes.subspan(written);
  }
  return true;
}

win32::Handle open_handle(const std::string& path, DWORD access, DWORD disposition, DWORD flags = 0,
                          SECURITY_ATTRIBUTES* security = nullptr) {
  return win32::own(::CreateFileW(win32::widen(path).c_str(), access, kShareAll, security, disposition,
                                  FILE_FLAG_OVERLAPPED | flags, nullptr));
}

/// A new file that only this user may open.
win32::Handle create_private(const std::string& path, DWORD flags) {
  HANDLE token = nullptr;
  if (!::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &token)) return nullptr;
  const win32::Handle owned_token(token);
  alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
  DWORD size = 0;
  wchar_t* name = nullptr;
  if (!::GetTokenInformation(token, TokenUser, user.data(), static_cast<DWORD>(user.size()), &size) ||
      !::ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &name)) {
    return nullptr;
  }
  const std::wstring rules = L"D:P(A;;FA;;;" + std::wstring(name) + L")";
  ::LocalFree(name);
  SECURITY_ATTRIBUTES security{sizeof security, nullptr, FALSE};
  if (!::ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1,
                                                              &security.lpSecurityDescriptor, nullptr)) {
    return nullptr;
  }
  win32::Handle file = open_handle(path, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW, flags, &security);
  const DWORD error = ::GetLastError();
  ::LocalFree(security.lpSecurityDescriptor);
  ::SetLastError(error);
  return file;
}

/// Unique among the files of all processes that run now.
std::string unique_suffix() {
  static std::atomic<unsigned> count = 0;
  return fmt::format("{}-{}-{}", ::GetCurrentProcessId(), ::GetTickCount64(), ++count);
}

bool delete_on_close(HANDLE file, bool wanted) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(wanted)};
  return ::SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition) != 0;
}

tl::unexpected<Error> temporary_file_failure() {
  const DWORD error = ::GetLastError();
  const std::string action = "write a temporary file in " + temporary_folder();
  ::SetLastError(error);
  return win32::last_failure(
      action, {{"Set TMPDIR to a writable folder with room for an unpacked dump or a copy of the heap.", ""}});
}

Result<File> copy_pipe(HANDLE pipe, const std::string& path) {
  HR_TRY(copy, File::temporary());
  std::vector<uint8_t> buffer(kMiB);
  while (const size_t count = read_piece(pipe, 0, buffer)) HR_CHECK(copy.append(ByteView(buffer).first(count)));
  if (::GetLastError() != ERROR_BROKEN_PIPE) return win32::last_failure("read " + path);
  return std::move(copy);
}

}  // namespace

std::string temporary_folder() {
  std::wstring folder(32768, 0);
  const auto room = static_cast<DWORD>(folder.size());
  const DWORD length = ::GetEnvironmentVariableW(L"TMPDIR", folder.data(), room);
  folder.resize(length != 0 ? length : ::GetTempPathW(room, folder.data()));
  return win32::narrow(folder);
}

Result<File> File::open(const std::string& path) {
  win32::Handle handle = open_handle(path, GENERIC_READ, OPEN_EXISTING);
  if (!handle) {
    auto failure = win32::last_failure("open " + path);
    const DWORD attributes = ::GetFileAttributesW(win32::widen(path).c_str());
    if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) return failure;
    return fail(ErrorCode::UnknownFormat, "this is a folder, not a file");
  }
  const DWORD type = ::GetFileType(handle.get());
  if (type == FILE_TYPE_PIPE) return copy_pipe(handle.get(), path);
  if (type != FILE_TYPE_DISK) return fail(ErrorCode::UnknownFormat, "this is a device, not a file");
  LARGE_INTEGER size{};
  if (!::GetFileSizeEx(handle.get(), &size)) return win32::last_failure("open " + path);
  return File(reinterpret_cast<intptr_t>(handle.release()), size.QuadPart);
}

Result<File> File::read_standard_input() {
  HANDLE input = ::GetStdHandle(STD_INPUT_HANDLE);
  if (::GetFileType(input) == FILE_TYPE_CHAR)
    return fail(ErrorCode::Usage, "stdin is a terminal; pipe a file into heaproot");
  HR_TRY(copy, File::temporary());
  std::vector<uint8_t> buffer(kMiB);
  for (DWORD count = 1; count > 0;) {
    if (!::ReadFile(input, buffer.data(), piece_size(buffer.size()), &count, nullptr) &&
        ::GetLastError() != ERROR_BROKEN_PIPE)
      return win32::last_failure("read stdin");
    HR_CHECK(copy.append(ByteView(buffer).first(count)));
  }
  return std::move(copy);
}

Result<File> File::duplicate() const {
  HANDLE own = ::GetCurrentProcess();
  HANDLE copy = nullptr;
  if (!::DuplicateHandle(own, as_handle(handle_), own, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
    return win32::last_failure("open a file once more");
  return File(reinterpret_cast<intptr_t>(copy), size_);
}

Result<File> File::temporary() {
  win32::Handle handle = create_private(temporary_folder() + "\\heaproot-" + unique_suffix(),
                                        FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
  if (!handle) return temporary_file_failure();
  // This fails where the file system has no sparse files, and then zeros merely take room.
  await_request(handle.get(), 0, [&](OVERLAPPED* request) {
    return ::DeviceIoControl(handle.get(), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, nullptr, request);
  });
  return File(reinterpret_cast<intptr_t>(handle.release()), 0);
}

File::~File() {
  if (handle_ != -1) ::CloseHandle(as_handle(handle_));
}

size_t File::read(FileOffset offset, ByteBuffer out) const {
  size_t done = 0;
  while (done < out.size() && offset < size_) {
    const size_t count = read_piece(as_handle(handle_), offset + done, out.subspan(done));
    if (count == 0) break;
    done += count;
  }
  return done;
}

Status File::write_at_end(ByteView bytes) {
  return write_all(as_handle(handle_), size_, bytes) ? Status() : temporary_file_failure();
}

Status File::add_hole(Bytes size) {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size_ + size);
  if (!::SetFileInformationByHandle(as_handle(handle_), FileEndOfFileInfo, &end, sizeof end))
    return temporary_file_failure();
  return {};
}

Result<std::unique_ptr<StagedFile>> StagedFile::create(const std::string& path, std::filesystem::perms permissions) {
  const std::string interim = interim_path_beside(path);
  const bool is_private = (permissions & std::filesystem::perms::others_read) == std::filesystem::perms::none;
  win32::Handle file =
      is_private ? create_private(interim, 0) : open_handle(interim, GENERIC_READ | GENERIC_WRITE | DELETE, CREATE_NEW);
  if (!file) return win32::last_failure("write " + path);
  // So that a kill leaves nothing behind. `commit` takes this back.
  delete_on_close(file.get(), true);
  return std::unique_ptr<StagedFile>(new StagedFile(reinterpret_cast<intptr_t>(file.release()), path, interim));
}

StagedFile::~StagedFile() {
  if (!interim_path_.empty()) ::DeleteFileW(win32::widen(interim_path_).c_str());
}

Status StagedFile::write(FileOffset offset, ByteView bytes) {
  if (!write_all(as_handle(file_.handle_), offset, bytes)) return win32::last_failure("write " + path_);
  file_.size_ = std::max(file_.size_, offset + bytes.size());
  return {};
}

Status StagedFile::commit() {
  if (!::FlushFileBuffers(as_handle(file_.handle_))) return win32::last_failure("write " + path_);
  // No need to check the result: if the file is deleted after all, the move fails.
  delete_on_close(as_handle(file_.handle_), false);
  ::CloseHandle(as_handle(std::exchange(file_.handle_, -1)));
  if (!::MoveFileExW(win32::widen(interim_path_).c_str(), win32::widen(path_).c_str(),
                     MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
    return win32::last_failure("write " + path_);
  interim_path_.clear();
  return {};
}

Status OutputFile::open_if_device() {
  win32::Handle existing = open_handle(path_, GENERIC_WRITE, OPEN_EXISTING);
  if (existing && ::GetFileType(existing.get()) != FILE_TYPE_DISK)
    device_ = File(reinterpret_cast<intptr_t>(existing.release()), 0);
  return {};
}

Status OutputFile::write_to_device(ByteView bytes) {
  return write_all(as_handle(device_->handle_), 0, bytes) ? Status() : win32::last_failure("write " + path_);
}

}  // namespace heaproot
