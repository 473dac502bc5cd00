#include "dumpreader/clr/binary_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"

namespace heaproot {

std::vector<std::string> BinaryFinder::candidates(const std::string& recorded_path) {
  namespace fs = std::filesystem;
  if (!index_) {
    index_.emplace();
    for (const std::string& folder : folders_) {
      std::error_code error;
      for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
           !error && entry != end; entry.increment(error)) {
        index_->emplace(ascii_lowercase(entry->path().filename().string()), entry->path().string());
      }
    }
  }
  std::vector<std::string> paths;
  const auto [first, last] = index_->equal_range(ascii_lowercase(base_name(recorded_path)));
  for (auto entry = first; entry != last; ++entry) paths.push_back(entry->second);
  std::ranges::sort(paths);
  if (!root_.empty() && recorded_path.starts_with('/')) paths.push_back(root_ + recorded_path);
  // On Windows, opening a network path that a dump names would sign the user in to that server.
  if (recorded_path.find_first_not_of("/\\") < 2 && !recorded_path.starts_with("\\??")) paths.push_back(recorded_path);
  return paths;
}

std::vector<File> BinaryFinder::files_beside(std::string_view path, std::string_view name) {
  const std::string wanted = std::string(path.substr(0, path.size() - base_name(path).size())).append(base_name(name));
  std::vector<File> files;
  for (const std::string& candidate : candidates(wanted)) {
    if (std::optional<File> file = open_plain_file(candidate)) files.push_back(std::move(*file));
  }
  return files;
}

std::string file_system_root(const Target& target) {
  const bool is_running = target.format == "live" && target.os == Os::Linux && target.pid;
  return is_running ? fmt::format("/proc/{}/root", *target.pid) : "";
}

std::optional<File> open_plain_file(const std::string& path) {
  std::error_code ignored;
  if (printable(path) != path || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  Result<File> file = File::open(path);
  return file ? std::optional(std::move(*file)) : std::nullopt;
}

}  // namespace heaproot
