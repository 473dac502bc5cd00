// Words for the causes of growth that no growth root stands for: what it is, what it consists of, and what to do.
// `diff`, the gate and triage all use them.
#pragma once

#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

struct MemoryNote {
  MemoryCause cause = MemoryCause::None;
  int64_t bytes = 0;
  /// The largest groups, or the settings in force.
  std::vector<std::string> evidence;
  std::string advice;
  /// Of the group that matters most. Empty if the cause has none.
  std::string largest;
  int64_t count = 0;
};

/// "native memory that live objects hold".
std::string_view cause_text(MemoryCause cause);

/// Whether the memory is free or garbage, and will be used again.
bool is_reserve(MemoryCause cause);

MemoryNote note_on(const MemoryGrowth& growth, MemoryCause cause);

/// Those on the notable causes, largest first.
std::vector<MemoryNote> memory_notes(const MemoryGrowth& growth);

}  // namespace heaproot
