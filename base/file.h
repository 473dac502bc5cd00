// Files read and written by position. Nothing is mapped: a file that shrinks meanwhile cannot crash the reader, and
// the resident size stays small. Implemented once per host OS.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

enum class PageUse : uint8_t;

class File {
 public:
  /// Read-only. A pipe is copied to a temporary file first.
  static Result<File> open(const std::string& path);
  /// All of stdin, however often it is asked for.
  static Result<File> standard_input();
  /// Private to this process, and gone when it ends, however it ends.
  static Result<File> temporary();

  File(File&& other) noexcept : handle_(std::exchange(other.handle_, -1)), size_(other.size_) {}
  File& operator=(File&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(size_, other.size_);
    return *this;
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  Bytes size() const { return size_; }

  /// Fills `out` as far as the file goes and returns how far that was. Safe from several threads.
  size_t read(FileOffset offset, ByteBuffer out) const;

  /// For temporary files. Returns the disk space taken, which is none if `bytes` are all zero: they become a hole.
  Result<Bytes> append(ByteView bytes);

 private:
  friend class StagedFile;
  friend class OutputFile;
  friend void* map_temporary_file(size_t bytes, PageUse use);

  File(intptr_t handle, Bytes size) : handle_(handle), size_(size) {}

  static Result<File> read_standard_input();
  Result<File> duplicate() const;

  /// The two halves of `append`. Neither updates `size_`.
  Status write_at_end(ByteView bytes);
  Status add_hole(Bytes size);

  intptr_t handle_ = -1;
  Bytes size_ = 0;
};

/// Where File::temporary puts its files.
std::string temporary_folder();

/// A file that gets its name only when it is whole, so that a failure or a kill leaves the old file or the new one.
class StagedFile {
 public:
  static Result<std::unique_ptr<StagedFile>> create(const std::string& path, std::filesystem::perms permissions);

  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const File& content() const { return file_; }
  Status write(FileOffset offset, ByteView bytes);
  /// Gives the file its name. No other call may follow.
  Status commit();

 private:
  StagedFile(intptr_t handle, std::string path, std::string interim_path)
      : file_(handle, 0), path_(std::move(path)), interim_path_(std::move(interim_path)) {}

  /// An unused name in the folder of `path`. It is short, since the name in `path` may be as long as a name can be.
  static std::string interim_path_beside(const std::string& path);

  File file_;
  std::string path_;
  /// Empty while the file has no name, and after `commit`.
  std::string interim_path_;
};

/// An output that is written from start to end. A regular file goes through a StagedFile. A pipe or a device, such as
/// /dev/stdout, cannot be replaced, and gets each piece at once.
class OutputFile {
 public:
  static Result<OutputFile> create(const std::string& path, std::filesystem::perms permissions);

  bool is_device() const { return device_.has_value(); }
  Status append(ByteView bytes);
  /// Without this call, a regular file under `path` stays as it was. No other call may follow.
  Status commit();

 private:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}

  /// Sets `device_` if `path_` is a pipe or a device.
  Status open_if_device();
  Status write_to_device(ByteView bytes);

  std::string path_;
  /// Exactly one of these two is set.
  std::optional<File> device_;
  std::unique_ptr<StagedFile> staged_;
};

/// Writes a whole OutputFile in one call.
Status replace_file(const std::string& path, ByteView bytes, std::filesystem::perms permissions);

inline constexpr auto kOwnerOnly = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

/// Adds to the error of a write that failed how much room the whole file takes.
Error with_room_needed(Error error, Bytes size);

}  // namespace heaproot
