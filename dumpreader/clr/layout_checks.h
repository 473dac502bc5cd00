// How far a process bears out the table that reads it. Finding the runtime is the first test, and the only one that a
// built-in table needs; these go further, for tables that come from a file.
#pragma once

#include <string>
#include <vector>

#include "base/work.h"
#include "dumpreader/clr/core_clr_heap.h"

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
std::vector<LayoutCheck> check_layout(CoreClrHeap& heap);
/// Nothing unless the runtime's contract descriptor was at hand to compare a table with.
std::optional<LayoutCheck> check_agreement(const Runtime& runtime);
/// Walks the whole heap.
LayoutCheck check_heap_walk(ManagedHeap& heap, const Work& work);

/// The warnings of those checks that every answer needs: all for a table from a file, and otherwise `check_agreement`.
Warnings layout_doubts(ManagedHeap& heap);

/// One for each check that failed. They make an answer partial.
Warnings layout_warnings(const std::vector<LayoutCheck>& checks);

}  // namespace heaproot
