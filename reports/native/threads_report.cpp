#include "reports/native/threads_report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/native/native_view.h"

namespace heaproot {

Report threads_report(const ThreadsAnswer& answer, const ViewOptions& view) {
  const auto& [crash, groups] = answer.positions;
  Report report{.command = "threads"};
  report.summary = crash ? crash_sentence(*crash)
                         : fmt::format("{} at {}, and no crash.", format_count(answer.thread_count, "thread"),
                                       format_count(groups.size(), "position"));
  report.records = {{"count", "crashed", "address", "module", "offset", "function", "file", "line", "note"},
                    thread_groups_json(groups, view.top)};
  report.result = {{"crash", crash_json(crash)}, {"threads", answer.thread_count}, {"positions", report.records.rows}};
  report.blocks.push_back(crash ? Block(crash_table(*crash)) : Paragraph{report.summary});
  report.blocks.emplace_back(thread_groups_table(groups, view.top));
  report.add_warnings(answer.warnings);
  return report;
}

}  // namespace heaproot
