#include "base/private_folder.h"

#include <fmt/chrono.h>

namespace heaproot {

Result<std::unique_ptr<PrivateFolder>> PrivateFolder::create(const std::string& parent, std::string_view prefix) {
  std::error_code error;
  std::filesystem::create_directories(parent, error);
  const std::string name = fmt::format("{}-{:%Y%m%dT%H%M%SZ}", prefix, fmt::gmtime(std::time(nullptr)));
  for (int attempt = 1; !error; ++attempt) {
    const auto path = (std::filesystem::path(parent) / (attempt == 1 ? name : fmt::format("{}-{}", name, attempt)))
                          .lexically_normal();
    if (!std::filesystem::create_directory(path, error)) continue;
    std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
    return std::make_unique<PrivateFolder>(path);
  }
  return fail(ErrorCode::Io, fmt::format("cannot create a folder in {}: {}", parent, error.message()),
              {{"Name a writable folder in TMPDIR, and for soak also with --snapshots.", ""}});
}

PrivateFolder::~PrivateFolder() {
  std::error_code ignored;
  if (!kept_) std::filesystem::remove_all(path_, ignored);
}

}  // namespace heaproot
