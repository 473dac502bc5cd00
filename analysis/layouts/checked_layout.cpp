#include "analysis/layouts/checked_layout.h"

#include "dumpreader/runtimes/open_heap.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/input/open_input.h"

namespace heaproot {

Result<CheckedLayout> check_layout_of(const std::string& input, const AnalysisOptions& options) {
  HR_TRY(opened, open_heap_input(input, options.input));
  if (opened->target() == nullptr) {
    return fail(ErrorCode::UnknownFormat,
                input + " holds a finished graph, which needs no layout; give a dump or pid:N", {collect_dump_hint()});
  }
  HR_TRY(heap, open_managed_heap(*opened->target(), opened->target()->binary_folders(options.input.binaries),
                                 options.input.layout.get()));
  auto* core_clr = dynamic_cast<CoreClrHeap*>(heap.get());
  if (core_clr == nullptr) return fail(ErrorCode::UnsupportedRuntime, input + " runs NativeAOT, which needs no layout");
  CheckedLayout checked{heap->layout(), heap->runtime.source, check_layout(*core_clr)};
  checked.checks.push_back(check_heap_walk(*heap, options.input.work));
  checked.warnings = heap->warnings();
  for (Warning& failed : layout_warnings(checked.checks)) checked.warnings.push_back(std::move(failed));
  return checked;
}

}  // namespace heaproot
