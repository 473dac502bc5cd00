// A window on a ranked list, so that a caller can take a long answer in parts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace heaproot {

struct Page {
  size_t offset = 0;
  size_t limit = SIZE_MAX;

  /// The rank after the last one on the page.
  size_t end() const { return offset + std::min(limit, SIZE_MAX - offset); }

  /// The part of `list` that is on the page. Empty if the list ends before it.
  template <typename List>
  auto of(List& list) const {
    return std::span(list).first(std::min(end(), list.size())).subspan(std::min(offset, list.size()));
  }
};

}  // namespace heaproot
