// Did the process crash, and where in native code does each of its threads stand?
#pragma once

#include <string>

#include "analysis/analysis_options.h"
#include "analysis/native/native_positions.h"

namespace heaproot {

struct ThreadsAnswer {
  size_t thread_count = 0;
  NativePositions positions;
  Warnings warnings;
};

/// The input must be a dump or a running process, but need not have a CLR.
Result<ThreadsAnswer> locate_threads(const std::string& path, const AnalysisOptions& options);

}  // namespace heaproot
