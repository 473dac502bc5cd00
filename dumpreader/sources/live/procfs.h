// Reads Linux's /proc.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dumpreader/sources/target.h"

namespace heaproot::procfs {

/// "/proc/PID/name".
std::string path_of(uint32_t pid, std::string_view name);

/// Nothing, with errno set, if it cannot be read.
std::optional<std::string> read_text(const std::string& path);

/// The number after `key` at the start of a line, as in status, meminfo and memory.stat.
std::optional<uint64_t> number_after(std::string_view text, std::string_view key, int base = 10);

/// The names in a folder that are numbers, ascending.
std::vector<uint32_t> numbered_entries(const std::string& folder);

struct Mapping {
  FileMapping file;
  bool readable = false;
  bool shared = false;
  /// 0 for anonymous memory.
  uint64_t inode = 0;
};

std::optional<std::vector<Mapping>> read_mappings(uint32_t pid);

}  // namespace heaproot::procfs
