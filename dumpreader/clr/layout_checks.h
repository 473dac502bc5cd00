// How far a process bears out the table that reads it. Finding the runtime is the first test, and the only one that a
// built-in table needs; these go further, for tables that come from a file.
#pragma once

#include <string>
#include <vector>

#include "base/work.h"
#include "dumpreader/clr/managed_heap.h"

namespace heaproot {

struct LayoutCheck {
  enum class Outcome : uint8_t { Passed, Failed, Untested };

  std::string name;
  Outcome outcome = Outcome::Untested;
  /// What was found.
  std::string evidence;
  /// Where to look if it fails: keys, or whole groups such as "handle".
  std::string keys;
};

/// Reads the roots, and no objects but theirs.
std::vector<LayoutCheck> check_layout(ManagedHeap& heap);
/// Walks the whole heap.
LayoutCheck check_heap_walk(ManagedHeap& heap, const Work& work);

/// One for each check that failed. They make an answer partial.
Warnings layout_warnings(const std::vector<LayoutCheck>& checks);

/// For a table from a file under which the runtime was not found. `major` is the process's, or 0 if unknown.
tl::unexpected<Error> layout_does_not_fit(const Target& target, const RuntimeLayout& layout, int major);

}  // namespace heaproot
