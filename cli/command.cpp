#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>

#include "reports/typed_values.h"

namespace heaproot {

Result<size_t> parse_count(std::string_view option, const std::string& text, size_t least, size_t most) {
  size_t count = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), count);
  if (parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() && count >= least && count <= most)
    return count;
  const std::string range =
      most == SIZE_MAX ? fmt::format("of {} or more", least) : fmt::format("from {} to {}", least, most);
  return fail(ErrorCode::Usage, fmt::format("{} takes a whole number {}, not '{}'", option, range, text));
}

Result<std::optional<Bytes>> parse_optional_size(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  HR_TRY(size, parse_size(*text));
  return size;
}

}  // namespace heaproot
