#pragma once

#include "analysis/heaps/without.h"
#include "reports/report.h"

namespace heaproot {

/// Says first what `--without` took out of the heap, if anything, and what that frees.
void add_cleared_paths(const std::optional<ClearedPaths>& cleared, Report& report);

}  // namespace heaproot
