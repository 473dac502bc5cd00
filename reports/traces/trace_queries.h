// The questions that can be asked of a trace file. Each reads it once, and prints nothing.
#pragma once

#include "reports/queries/queries.h"

namespace heaproot {

struct TraceInput {
  std::string path;
  /// An id or a name, for a trace of several processes. If empty, the one with the most to say is taken.
  std::string process;
};

/// Files to write besides the report. An empty name writes none.
struct StackExports {
  std::string speedscope;
  std::string folded;
};

Result<Report> trace_gc_report(const TraceInput& input, const QueryOptions& options);

struct AllocQuery {
  /// Empty for every type.
  std::string pattern;
  /// For each type.
  size_t stacks = 10;
  StackExports exports;
};
Result<Report> trace_alloc_report(const TraceInput& input, const AllocQuery& query, const QueryOptions& options);

struct StacksQuery {
  /// Count the samples of threads that wait or run native code too.
  bool wall_clock = false;
  std::optional<uint64_t> thread;
  StackExports exports;
};
Result<Report> trace_stacks_report(const TraceInput& input, const StacksQuery& query, const QueryOptions& options);

Result<Report> trace_jit_report(const TraceInput& input, const QueryOptions& options);

}  // namespace heaproot
