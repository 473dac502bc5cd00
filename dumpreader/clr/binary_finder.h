// Finds on this machine the files that a target names: under --binaries first, then where the target had them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "dumpreader/clr/assembly_location.h"
#include "dumpreader/sources/target.h"

namespace heaproot {

class BinaryFinder {
 public:
  /// `folders` are searched with their subfolders. `root` is what `file_system_root` gives.
  explicit BinaryFinder(std::vector<std::string> folders, std::string root = {})
      : folders_(std::move(folders)), root_(std::move(root)) {}

  /// Paths that may hold the target's file. The caller must check that one is the same build.
  std::vector<std::string> candidates(const std::string& recorded_path);
  /// The files called `name` under the folders, and then the one in the folder of `path`, a path of the target's.
  std::vector<File> files_beside(std::string_view path, std::string_view name);

  /// All the places that it searches.
  const std::vector<std::string>& folders() const { return folders_; }
  const std::string& root() const { return root_; }

 private:
  std::vector<std::string> folders_;
  std::string root_;
  /// By lower-case file name. Filled on first use.
  std::optional<std::multimap<std::string, std::string>> index_;
};

/// Where a running process's own files are, which differ from this machine's in a container. Empty for a dump.
std::string file_system_root(const Target& target);

/// For a path that comes from a dump: it may not be valid text, and opening a pipe would block.
std::optional<File> open_plain_file(const std::string& path);

}  // namespace heaproot
