#include "analysis/queries/input_info.h"

#include "heapgraph/input/open_input.h"

namespace heaproot {

Result<InputInfo> describe_input(const std::string& input, const AnalysisOptions& options) {
  HR_TRY(opened, open_heap_input(input, options.input));
  Result<HeapTotals> totals = opened->totals();
  // Counting may capture a running process again, so the facts are read after it.
  InputInfo info{.input = input, .facts = opened->facts()};
  if (totals) {
    info.totals = std::move(*totals);
    info.assemblies = opened->assemblies();
    info.warnings = opened->warnings();
  } else {
    const Error& error = totals.error();
    info.lacks_runtime = error.code == ErrorCode::NoClr;
    info.warnings.push_back({std::string(code_name(error.code)), error.message, !info.lacks_runtime, error.hints});
  }
  if (const Target* target = opened->target()) info.crash = resolve_crash(*target, options.input.binaries);
  return info;
}

}  // namespace heaproot
