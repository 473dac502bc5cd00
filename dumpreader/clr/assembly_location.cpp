#include "dumpreader/clr/assembly_location.h"

#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <utility>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr size_t kMostFoldersListed = 1000;

/// Stored snapshots depend on this hash. Windows may spell one folder in either case.
char mark_of(std::string_view folder) {
  const std::string name = ascii_lowercase(folder);
  return static_cast<char>(XXH3_64bits(name.data(), name.size()));
}

/// "/" or "C:/". Never a network path, which a snapshot must not make anyone open.
bool is_local_root(std::string_view root) {
  return root == "/" || (root.size() == 3 && std::isalpha(static_cast<uint8_t>(root[0])) != 0 && root.ends_with(":/"));
}

}  // namespace

AssemblyLocation without_folder_names(AssemblyLocation location) {
  std::string path = location.path;
  std::ranges::replace(path, '\\', '/');
  location.path = base_name(path);
  size_t slash = path.find('/');
  if (slash == std::string::npos || !is_local_root(path.substr(0, slash + 1))) return location;
  location.root = path.substr(0, slash + 1);
  for (size_t next = 0; (next = path.find('/', slash + 1)) != std::string::npos; slash = next)
    location.folder_marks += mark_of(std::string_view(path).substr(slash + 1, next - slash - 1));
  return location;
}

std::vector<std::string> find_marked_paths(const AssemblyLocation& location) {
  namespace fs = std::filesystem;
  if (!is_local_root(location.root) || printable(location.path) != location.path) return {};
  std::vector<fs::path> folders = {location.root};
  size_t listed = 0;
  for (const char mark : location.folder_marks) {
    for (const fs::path& folder : std::exchange(folders, {})) {
      if (++listed > kMostFoldersListed) return {};
      std::error_code error;
      for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (mark_of(entry->path().filename().string()) == mark) folders.push_back(entry->path());
      }
    }
  }
  std::vector<std::string> paths;
  paths.reserve(folders.size());
  for (const fs::path& folder : folders) paths.push_back((folder / base_name(location.path)).string());
  std::ranges::sort(paths);
  return paths;
}

}  // namespace heaproot
