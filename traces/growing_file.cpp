#include "traces/growing_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "base/cursor.h"
#include "base/file.h"

namespace heaproot {

GrowingFile::GrowingFile(const std::string& path)
    : path_(path), stream_(std::filesystem::path(path), std::ios::binary | std::ios::app) {}

Result<GrowingFile> GrowingFile::create(const std::string& path) {
  // A pipe must be opened only once, because its reader sees the first close as the end.
  std::error_code ignored;
  if (!std::filesystem::is_fifo(path, ignored)) HR_CHECK(replace_file(path, {}, kOwnerOnly));
  GrowingFile file(path);
  HR_CHECK(file.append({}));
  return file;
}

Status GrowingFile::append(ByteView bytes) {
  if (stream_ << as_text(bytes) << std::flush) return {};
  return fail(ErrorCode::Io, fmt::format("cannot write {}: {}", path_, std::generic_category().message(errno)),
              {{"What was written until then stays in the file, which is therefore incomplete.", ""}});
}

}  // namespace heaproot
