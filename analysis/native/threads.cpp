#include "analysis/native/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/input/open_input.h"

namespace heaproot {

Result<ThreadsAnswer> locate_threads(const std::string& path, const AnalysisOptions& options) {
  HR_TRY(input, open_heap_input(path, options.input));
  const Target* target = input->target();
  if (target == nullptr) {
    return fail(ErrorCode::UnknownFormat, path + " holds a heap only; threads are in a dump or a running process",
                {collect_dump_hint()});
  }
  ThreadsAnswer answer{target->threads.size(), find_native_positions(*target, options.input.binaries)};
  if (target->missing_bytes > 0) {
    answer.warnings.push_back(
        {"truncated", fmt::format("the dump lacks its last {}, so threads or the crash may be missing",
                                  format_bytes(target->missing_bytes))});
  }
  std::ranges::move(symbol_warnings(answer.positions), std::back_inserter(answer.warnings));
  return answer;
}

}  // namespace heaproot
