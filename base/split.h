// Splits text at a separator, without copying.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace heaproot {

/// The parts between separators, without the empty ones.
inline std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

}  // namespace heaproot
