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
  /// Whether paths are shown whole, from the GC root and with namespaces.
  bool full_paths = false;
  /// Whether a first answer may leave out what takes long.
  bool in_a_hurry = false;
};

}  // namespace heaproot
