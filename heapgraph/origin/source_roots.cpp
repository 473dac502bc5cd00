#include "heapgraph/origin/source_roots.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.h"

namespace heaproot {
namespace {

/// Where deterministic builds, containers and build servers put whatever tree they are given.
constexpr auto kCheckoutFolders = std::to_array<std::string_view>(
    {"_", "app", "artifacts", "build", "code", "obj", "s", "source", "sources", "src", "workspace"});

/// What lies above the trees on many machines.
constexpr auto kMachineFolders = std::to_array<std::string_view>(
    {"__w", "_work", "a",   "agent",    "buildagent", "builds", "dev", "git",   "github", "home", "jenkins", "lib",
     "mnt", "opt",   "tmp", "projects", "repos",      "runner", "var", "users", "vsts",   "w",    "work"});

std::vector<std::string> folders_of(std::string_view path) {
  std::vector<std::string> folders;
  for (size_t end = 0; (end = path.find_first_of("/\\")) != std::string_view::npos; path.remove_prefix(end + 1)) {
    if (end > 0) folders.push_back(ascii_lowercase(path.substr(0, end)));
  }
  return folders;
}

bool is_checkout_folder(std::string_view folder) { return std::ranges::count(kCheckoutFolders, folder) > 0; }

bool is_distinctive(std::string_view folder) {
  const bool is_drive_or_number = folder.ends_with(':') || folder.find_first_not_of("_0123456789") == std::string::npos;
  return !is_drive_or_number && !is_checkout_folder(folder) && std::ranges::count(kMachineFolders, folder) == 0;
}

}  // namespace

SourceRoots compare_source_roots(std::string_view left_pdb, std::string_view right_pdb) {
  std::vector<std::string> shared = folders_of(left_pdb);
  const std::vector<std::string> right = folders_of(right_pdb);
  if (shared.empty() || right.empty()) return SourceRoots::Unknown;
  shared.erase(std::ranges::mismatch(shared, right).in1, shared.end());
  // Every deterministic build is mapped to /_/, and any two repositories may have the same folders beneath it.
  if (!shared.empty() && shared.front() == "_") return SourceRoots::Unknown;
  // Beneath obj, the folders name the configuration and the target framework.
  const auto end = std::ranges::find(shared, "obj");
  if (std::any_of(shared.begin(), end, is_distinctive)) return SourceRoots::Same;
  return std::ranges::any_of(shared, is_checkout_folder) ? SourceRoots::Unknown : SourceRoots::Different;
}

}  // namespace heaproot
