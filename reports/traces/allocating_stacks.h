// How the call stacks that allocate a type are shown, by `trace alloc` and beside the findings on a heap.
#pragma once

#include <string>
#include <vector>

#include "analysis/traces/allocations.h"
#include "reports/report.h"

namespace heaproot {

/// An array of the heaviest `most` stacks, each with its frames innermost first.
Json allocating_stacks_json(const AllocatedType& type, const FrameNames& names, size_t most);

/// The heaviest `most` lines, each a share of the type's bytes, the blamed method and a few of its callers. Stacks that
/// read the same share a line.
std::vector<std::string> allocating_stack_lines(const AllocatedType& type, const FrameNames& names, size_t most);

}  // namespace heaproot
