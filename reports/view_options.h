// How much of an answer a report shows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace heaproot {

struct ViewOptions {
  /// The most rows in a list.
  size_t top = SIZE_MAX;
  /// Whether the output format draws `Report::figures`.
  bool figures = false;
};

}  // namespace heaproot
