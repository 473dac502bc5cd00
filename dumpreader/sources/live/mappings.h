// The address ranges of a Linux process, from /proc/PID/maps.
#pragma once

#include <optional>
#include <vector>

#include "dumpreader/sources/target.h"

namespace heaproot::procfs {

struct Mapping {
  FileMapping file;
  bool readable = false;
  bool writable = false;
  bool executable = false;
  bool shared = false;
  /// 0 for anonymous memory.
  uint64_t inode = 0;
};

std::optional<std::vector<Mapping>> read_mappings(uint32_t pid);

}  // namespace heaproot::procfs
