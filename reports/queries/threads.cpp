#include "reports/queries/threads.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/input/open_input.h"
#include "reports/triage/native_positions.h"

namespace heaproot {

Result<Report> threads_report(const std::string& path, const QueryOptions& options) {
  HR_TRY(input, open_heap_input(path, options.input));
  const Target* target = input->target();
  if (target == nullptr) {
    return fail(ErrorCode::UnknownFormat, path + " holds a heap only; threads are in a dump or a running process",
                {collect_dump_hint()});
  }
  const NativePositions positions = find_native_positions(*target, options.input.binaries);
  Report report{.command = "threads"};
  report.summary = positions.crash
                       ? crash_sentence(*positions.crash)
                       : fmt::format("{} at {}, and no crash.", format_count(target->threads.size(), "thread"),
                                     format_count(positions.groups.size(), "position"));
  report.result = {{"crash", crash_json(positions.crash)},
                   {"threads", target->threads.size()},
                   {"positions", thread_groups_json(positions.groups, options.top)}};
  report.blocks.push_back(positions.crash ? Block(crash_table(*positions.crash)) : Paragraph{report.summary});
  report.blocks.emplace_back(thread_groups_table(positions.groups, options.top));
  report.records = {{"count", "crashed", "address", "module", "offset", "function", "file", "line", "note"},
                    report.result["positions"]};
  if (target->missing_bytes > 0) {
    report.add_warnings({{"truncated", fmt::format("the dump lacks its last {}, so threads or the crash may be missing",
                                                   format_bytes(target->missing_bytes))}});
  }
  report.add_warnings(symbol_warnings(positions));
  return report;
}

}  // namespace heaproot
