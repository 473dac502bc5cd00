#include "reports/threads/threads_report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reports/native/native_view.h"
#include "reports/threads/stacks_view.h"

namespace heaproot {

namespace {

std::string summary_of(const ThreadsAnswer& answer) {
  const auto& [crash, groups] = answer.positions;
  if (crash) return crash_sentence(*crash);
  const std::string threads = format_count(answer.thread_count, "thread");
  if (!answer.states.were_read())
    return fmt::format("{} at {}, and no crash.", threads, format_count(groups.size(), "position"));
  // A snapshot does not say whether the process crashed.
  return fmt::format(
      "{} with {}, {}{}.", threads, format_count(answer.stacks.size(), "different managed stack"),
      groups.empty() ? "and " : "no crash and ",
      answer.deadlocks.empty() ? "no cycle of locks" : format_count(answer.deadlocks.size(), "deadlock"));
}

}  // namespace

Report threads_report(const ThreadsAnswer& answer, const ViewOptions& view) {
  const auto& [crash, groups] = answer.positions;
  const ThreadStates& states = answer.states;
  Report report{.command = "threads", .summary = summary_of(answer)};
  report.records = {{"count", "crashed", "address", "module", "offset", "function", "file", "line", "note"},
                    thread_groups_json(groups, view.top)};
  report.result = {{"crash", crash_json(crash)},
                   {"threads", answer.thread_count},
                   {"positions", report.records.rows},
                   {"stacks", stacks_json(answer, view.top)},
                   {"locks", locks_json(states, view.top)},
                   {"deadlocks", deadlocks_json(answer.deadlocks)},
                   {"no_stacks", states.were_read() ? Json() : Json(states.why_unread)}};
  report.blocks.push_back(crash ? Block(crash_table(*crash)) : Paragraph{report.summary});
  if (!states.were_read())
    report.blocks.emplace_back(Paragraph{fmt::format("There are no managed stacks: {}.", states.why_unread)});
  std::ranges::move(stack_blocks(answer, view.top), std::back_inserter(report.blocks));
  if (!groups.empty()) report.blocks.emplace_back(thread_groups_table(groups, view.top));
  report.add_warnings(answer.warnings);
  return report;
}

}  // namespace heaproot
