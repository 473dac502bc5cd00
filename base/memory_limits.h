// How much memory there is to use, counting cgroups. Implemented once per host OS.
#pragma once

#include <optional>
#include <string>

#include "base/units.h"

namespace heaproot {

struct MemoryLimit {
  Bytes limit = 0;
  /// Without file pages that the kernel can drop.
  Bytes used = 0;
  /// Whether mapped files count too, as under `ulimit -v`.
  bool is_of_address_space = false;
};

/// The limit with the least room left, among the process's cgroup and its ancestors. `process` is a pid or "self";
/// `root` is the folder that holds /proc and /sys.
std::optional<MemoryLimit> cgroup_limit(const std::string& process, const std::string& root = "");

/// What this process can still allocate without swapping or being killed.
Bytes available_memory(const std::string& root = "");

/// The most that this process could have without harm to others, counting the caches that the kernel can drop, within
/// its `ulimit -v` and `-d`. In a cgroup with a limit that is what the others there leave; elsewhere swap counts too.
/// `used` is what this process uses.
MemoryLimit memory_ceiling(const std::string& root = "");

/// Room for temporary files. 0 if they would live in memory.
Bytes available_temporary_disk();

}  // namespace heaproot
