// A PDB has paths of the machine that built it, or made-up ones such as /_/src/Cart.cs. This finds the same files in
// the repository around the working folder.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace heaproot {

class RepositoryPaths {
 public:
  /// The root is the nearest folder with a `.git`, or else `folder` itself.
  explicit RepositoryPaths(const std::filesystem::path& folder);

  /// From the root, with forward slashes. Nothing unless one file has more of the path's end than any other.
  std::optional<std::string> find(std::string_view recorded);

 private:
  std::filesystem::path root_;
  /// By file name. Filled only if a path's end does not lead from the root.
  std::optional<std::multimap<std::string, std::string>> files_;
};

}  // namespace heaproot
