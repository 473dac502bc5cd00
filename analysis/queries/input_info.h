// What a file or a process is, and what can be learnt from it. It builds no graph, and answers even without a heap.
#pragma once

#include "analysis/analysis_options.h"
#include "analysis/native/native_positions.h"

namespace heaproot {

struct InputInfo {
  std::string input;
  ProcessFacts facts;
  /// Nothing if there is no managed heap that can be read. A warning then says why.
  std::optional<HeapTotals> totals;
  /// Whether that is because the process has no .NET runtime, rather than because something is wrong.
  bool lacks_runtime = false;
  std::optional<ResolvedCrash> crash;
  Warnings warnings;
  std::vector<AssemblyOrigin> assemblies;
};

Result<InputInfo> describe_input(const std::string& input, const AnalysisOptions& options);

}  // namespace heaproot
