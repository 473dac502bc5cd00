#include <algorithm>
#include <charconv>

#include "base/procfs.h"
#include "dumpreader/sources/live/mappings.h"

namespace heaproot::procfs {
namespace {

/// Consumes a number and the one character after it.
uint64_t take_number(std::string_view& text, int base) {
  uint64_t value = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value, base).ptr;
  text.remove_prefix(std::min<size_t>(end - text.data() + 1, text.size()));
  return value;
}

/// "start-end perms offset major:minor inode path"
Mapping parse_mapping(std::string_view line) {
  Mapping mapping;
  mapping.file.range.start = take_number(line, 16);
  mapping.file.range.end = take_number(line, 16);
  mapping.readable = line.starts_with('r');
  mapping.writable = line.size() > 1 && line[1] == 'w';
  mapping.executable = line.size() > 2 && line[2] == 'x';
  mapping.shared = line.size() > 3 && line[3] == 's';
  line.remove_prefix(std::min<size_t>(5, line.size()));
  mapping.file.offset = take_number(line, 16);
  take_number(line, 16);
  take_number(line, 16);
  mapping.inode = take_number(line, 10);
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  mapping.file.path = without_deleted_mark(line);
  return mapping;
}

}  // namespace

std::optional<std::vector<Mapping>> read_mappings(uint32_t pid) {
  const auto text = read_text(path_of(pid, "maps"));
  if (!text) return std::nullopt;
  std::vector<Mapping> mappings;
  for (std::string_view rest = *text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    // The list may change between the reads of a running process, and then repeat itself.
    Mapping mapping = parse_mapping(line);
    if (mappings.empty() || mapping.file.range.start >= mappings.back().file.range.end)
      mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace heaproot::procfs
