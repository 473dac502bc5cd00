// What is each thread doing and waiting for, where does it stand in native code, and did the process crash?
#pragma once

#include <string>
#include <vector>

#include "analysis/analysis_options.h"
#include "analysis/native/native_positions.h"
#include "analysis/threads/deadlocks.h"

namespace heaproot {

/// Threads with equal managed frames.
struct StackGroup {
  std::vector<uint32_t> threads;
  /// As in `ThreadStack`.
  std::vector<uint32_t> frames;
  bool whole = true;
};

struct ThreadsAnswer {
  size_t thread_count = 0;
  /// Empty for a snapshot.
  NativePositions positions;
  ThreadStates states;
  /// The crashed thread's first, then the largest. Threads that run no managed code are in none.
  std::vector<StackGroup> stacks;
  std::vector<Deadlock> deadlocks;
  std::vector<AssemblyOrigin> assemblies;
  Warnings warnings;
};

/// The input is a dump or a running process, which need not have a CLR, or a snapshot of one that had.
Result<ThreadsAnswer> locate_threads(const std::string& path, const AnalysisOptions& options);

/// Says which stacks lack frames or names, and how to get them.
Warnings stack_warnings(const ThreadStates& states);

}  // namespace heaproot
