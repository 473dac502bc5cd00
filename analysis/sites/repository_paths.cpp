#include "analysis/sites/repository_paths.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostEntriesSearched = 200'000;

size_t common_end(std::string_view one, std::string_view other) {
  const auto differing = std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first;
  return static_cast<size_t>(std::count(one.rbegin(), differing, '/'));
}

std::multimap<std::string, std::string> list_files(const fs::path& root) {
  std::multimap<std::string, std::string> files;
  std::error_code error;
  size_t count = 0;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied, error), end;
       !error && entry != end && ++count < kMostEntriesSearched; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || name == "bin" || name == "obj" || name == "node_modules")
      entry.disable_recursion_pending();
    files.emplace(name, entry->path().lexically_relative(root).generic_string());
  }
  return files;
}

}  // namespace

RepositoryPaths::RepositoryPaths(const fs::path& folder) : root_(folder) {
  std::error_code ignored;
  for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (!fs::exists(above / ".git", ignored)) continue;
    root_ = above;
    break;
  }
}

std::optional<std::string> RepositoryPaths::find(std::string_view recorded) {
  std::string path = "/" + std::string(recorded);
  std::ranges::replace(path, '\\', '/');
  path = fs::path(path).lexically_normal().generic_string();
  std::error_code ignored;
  // A name alone, such as Program.cs, may be that of many files.
  for (size_t slash = 0; slash < path.rfind('/'); slash = path.find('/', slash + 1)) {
    const fs::path end = path.substr(slash + 1);
    if (!end.has_root_path() && fs::is_regular_file(root_ / end, ignored)) return end.generic_string();
  }
  // What a build for CI puts in place of the root.
  if (path.starts_with("/_/")) return path.substr(3);

  const auto& files = files_ ? *files_ : files_.emplace(list_files(root_));
  std::optional<std::string> best;
  size_t most_shared = 0;
  const auto [first, last] = files.equal_range(std::string(base_name(path)));
  for (auto file = first; file != last; ++file) {
    const size_t shared = common_end(path, "/" + file->second);
    if (shared == most_shared) best.reset();
    if (shared > most_shared) best = file->second;
    most_shared = std::max(most_shared, shared);
  }
  return best;
}

}  // namespace heaproot
