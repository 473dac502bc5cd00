// Files read and written by position. Nothing is mapped: a file that shrinks meanwhile cannot crash the reader, and
// the resident size stays small. Implemented once per host OS.
#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "dumpreader/base/result.h"
#include "dumpreader/base/units.h"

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
  File(intptr_t handle, Bytes size) : handle_(handle), size_(size) {}

  intptr_t handle_ = -1;
  Bytes size_ = 0;
};

/// Where File::temporary puts its files.
std::string temporary_folder();

/// Writes `bytes` to `path` so that a failure or a kill leaves either the old file or the new one.
Status replace_file(const std::string& path, ByteView bytes, std::filesystem::perms permissions);

}  // namespace heaproot
