// What the JIT compiled in a process, and how long that took.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "analysis/page.h"
#include "analysis/traces/process_trace.h"
#include "traces/jit_history.h"

namespace heaproot {

struct JitTotals {
  uint64_t methods = 0;
  double ms = 0;
  Bytes il_bytes = 0;
  Bytes native_bytes = 0;
};

struct JitSummary {
  /// The time spent compiling up to the end of one compilation.
  struct Progress {
    traces::Nanoseconds time = 0;
    double total_ms = 0;
  };

  TraceSubject trace;
  JitTotals total;
  /// By `Compilation::tier`.
  std::map<std::string_view, JitTotals> tiers;
  /// The page of the compilations, slowest first. The names of their methods are spelt as in dumps.
  std::vector<traces::Compilation> slowest;
  /// How many come after the page.
  size_t quicker = 0;
  /// For each compilation, in time order.
  std::vector<Progress> progress;
};

Result<JitSummary> summarize_jit(const TraceInput& input, Page slowest, const Work& work);

}  // namespace heaproot
