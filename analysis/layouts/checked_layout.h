// The layout table that reads a process, and how far the process bears it out: see docs/layouts.md.
#pragma once

#include "analysis/analysis_options.h"
#include "dumpreader/clr/layout_checks.h"

namespace heaproot {

struct CheckedLayout {
  RuntimeLayout layout;
  LayoutSource source = LayoutSource::BuiltIn;
  std::vector<LayoutCheck> checks;
  Warnings warnings;
};

/// `input` is a dump or "pid:N". Walks the whole heap.
Result<CheckedLayout> check_layout_of(const std::string& input, const AnalysisOptions& options);

}  // namespace heaproot
