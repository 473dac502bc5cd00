#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <filesystem>

#include "base/procfs.h"

namespace heaproot::procfs {

std::string path_of(uint32_t pid, std::string_view name) { return fmt::format("/proc/{}/{}", pid, name); }

std::optional<std::string> read_text(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::string text;
  std::array<char, 16384> buffer{};
  ssize_t count = 0;
  while ((count = ::read(descriptor, buffer.data(), buffer.size())) > 0) text.append(buffer.data(), count);
  const int error = errno;
  ::close(descriptor);
  errno = error;
  return count == 0 ? std::optional(std::move(text)) : std::nullopt;
}

std::optional<uint64_t> number_after(std::string_view text, std::string_view key, int base) {
  size_t position = 0;
  while ((position = text.find(key, position)) != std::string_view::npos && position != 0 && text[position - 1] != '\n')
    ++position;
  if (position == std::string_view::npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(" \t", position + key.size()), text.size()));
  uint64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value, base).ec != std::errc()) return std::nullopt;
  return value;
}

std::vector<uint32_t> numbered_entries(const std::string& folder) {
  std::vector<uint32_t> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (const auto number = number_after(entry->path().filename().native(), ""))
      numbers.push_back(static_cast<uint32_t>(*number));
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace heaproot::procfs
