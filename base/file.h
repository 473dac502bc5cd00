// Files read and written by position. Nothing is mapped: a file that shrinks meanwhile cannot crash the reader, and
// the resident size stays small. Implemented once per host OS.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "base/result.h"
#include "base/units.h"

namespace heaproot {

class File {
 public:
  /// Read-only. A pipe is copied to a temporary file first.
  static Result<File> open(const std::string& path);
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

  /// For temporary files. A run of zeros becomes a hole, which costs no disk.
  Status append(ByteView bytes);

 private:
  friend class StagedFile;

  File(intptr_t handle, Bytes size) : handle_(handle), size_(size) {}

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
  /// Nothing may follow it.
  Status commit();

 private:
  StagedFile(intptr_t handle, std::string path, std::string interim_path)
      : file_(handle, 0), path_(std::move(path)), interim_path_(std::move(interim_path)) {}

  File file_;
  std::string path_;
  /// Empty while the file has no name, and after `commit`.
  std::string interim_path_;
};

/// Through a StagedFile, unless `path` is a pipe or a device.
Status replace_file(const std::string& path, ByteView bytes, std::filesystem::perms permissions);

inline constexpr auto kOwnerOnly = std::filesystem::perms::owner_read | std::filesystem::perms::owner_write;

/// Adds to the error of a write that failed how much room the whole file takes.
Error with_room_needed(Error error, Bytes size);

bool is_all_zero(ByteView bytes);

}  // namespace heaproot
