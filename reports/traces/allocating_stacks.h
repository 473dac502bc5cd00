// How the call stacks that allocate a type, throw it or wait for a lock are shown.
#pragma once

#include <string>
#include <vector>

#include "analysis/traces/allocations.h"
#include "reports/report.h"

namespace heaproot {

inline constexpr size_t kStacksOfGroupInJson = 10;
inline constexpr size_t kStacksOfGroupInText = 3;

enum class StackAmount : uint8_t { Size, Count, Time };

/// An array of the heaviest `most` stacks, each with its frames innermost first.
Json allocating_stacks_json(const ProfileGroup& type, const FrameNames& names, size_t most,
                            StackAmount amount = StackAmount::Size);

/// The heaviest `most` lines, each a share of the whole, the blamed method and a few of its callers. Stacks that
/// read the same share a line.
std::vector<std::string> allocating_stack_lines(const ProfileGroup& type, const FrameNames& names, size_t most);

}  // namespace heaproot
