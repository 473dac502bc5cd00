// Reads Linux's /proc.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heaproot::procfs {

/// "/proc/PID/name".
std::string path_of(uint32_t pid, std::string_view name);

/// Nothing, with errno set, if it cannot be read.
std::optional<std::string> read_text(const std::string& path);

/// The number after `key` at the start of a line, as in status, meminfo and memory.stat.
std::optional<uint64_t> number_after(std::string_view text, std::string_view key, int base = 10);

/// The names in a folder that are numbers, ascending.
std::vector<uint32_t> numbered_entries(const std::string& folder);

}  // namespace heaproot::procfs
