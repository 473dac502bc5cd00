#include "base/file.h"

#include <fmt/core.h>

#include <cstring>
#include <random>

#include "base/text.h"

namespace heaproot {
namespace {

bool is_all_zero(ByteView bytes) {
  return bytes.empty() || (bytes.front() == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

}  // namespace

Result<File> File::standard_input() {
  static const Result<File> kCopy = read_standard_input();
  return kCopy.and_then(&File::duplicate);
}

Result<Bytes> File::append(ByteView bytes) {
  const bool is_hole = is_all_zero(bytes);
  const Status written = is_hole ? add_hole(bytes.size()) : write_at_end(bytes);
  size_ += bytes.size();
  return written.map([&]() -> Bytes { return is_hole ? 0 : bytes.size(); });
}

std::string StagedFile::interim_path_beside(const std::string& path) {
  // Random, because processes in different containers can share both a folder and a process id.
  std::random_device random;
  const std::string name = fmt::format("heaproot-{:08x}{:08x}.part", random(), random());
  return std::filesystem::path(path).replace_filename(name).string();
}

Result<OutputFile> OutputFile::create(const std::string& path, std::filesystem::perms permissions) {
  OutputFile output(path);
  HR_CHECK(output.open_if_device());
  if (output.is_device()) return output;
  HR_TRY(staged, StagedFile::create(path, permissions));
  output.staged_ = std::move(staged);
  return output;
}

Status OutputFile::append(ByteView bytes) {
  return is_device() ? write_to_device(bytes) : staged_->write(staged_->content().size(), bytes);
}

Status OutputFile::commit() { return is_device() ? Status() : staged_->commit(); }

Status replace_file(const std::string& path, ByteView bytes, std::filesystem::perms permissions) {
  HR_TRY(file, OutputFile::create(path, permissions));
  return file.append(bytes).and_then([&] { return file.commit(); }).map_error([&](const Error& error) {
    return file.is_device() ? error : with_room_needed(error, bytes.size());
  });
}

Error with_room_needed(Error error, Bytes size) {
  if (error.code == ErrorCode::Io) error.message += "; the whole file needs about " + format_bytes(size);
  return error;
}

}  // namespace heaproot
