#include "reports/traces/exceptions_report.h"

#include <fmt/format.h>

#include "analysis/page.h"
#include "reports/traces/allocating_stacks.h"
#include "reports/traces/stack_exports.h"
#include "reports/traces/trace_report.h"

namespace heaproot {

Report trace_exceptions_report(const ThrownExceptions& thrown, bool show_values, const ViewOptions& view) {
  Report report = start_trace_report("trace exceptions", thrown.trace);
  report.records.columns = {"name", "count", "method"};
  ItemList list;
  uint64_t others = thrown.count;
  for (const ThrownType& type : Page{.limit = view.top}.of(thrown.types)) {
    const BlamedStack& first = type.stacks.front();
    report.records.rows.push_back(
        {{"name", type.name},
         {"count", type.weight.samples},
         {"method", thrown.names[first.frames[first.blamed]]},
         {"message", show_values ? Json(type.first_message) : Json()},
         {"stacks", allocating_stacks_json(type, thrown.names, kStacksOfGroupInJson, StackAmount::Count)}});
    list.items.push_back({.figures = fmt::format("{} {:>4}", format_count(type.weight.samples),
                                                 format_share(static_cast<double>(type.weight.samples),
                                                              static_cast<double>(thrown.count))),
                          .name = type.name,
                          .details = allocating_stack_lines(type, thrown.names, kStacksOfGroupInText),
                          .finding = show_values ? "such as: " + type.first_message : ""});
    others -= type.weight.samples;
  }
  report.result.update({{"count", thrown.count}, {"remainder_count", others}, {"types", report.records.rows}});
  if (thrown.count == 0) {
    say_none_recorded("exceptions", "exceptions", report);
    return report;
  }
  report.summary = fmt::format("{} of {} in {}, most often {}.", format_count(thrown.count, "throw"),
                               format_count(thrown.types.size(), "type"),
                               format_ms(traces::to_ms(thrown.trace.facts.duration)), thrown.types.front().name);
  report.blocks = {Paragraph{report.summary}, std::move(list)};
  if (others > 0) report.blocks.emplace_back(Paragraph{fmt::format("   {} of other types", format_count(others))});
  if (view.figures)
    report.figures.emplace_back(
        flame_graph_of_groups("Throws by call stack", thrown.types, thrown.names, Unit::Count, 1));
  return report;
}

}  // namespace heaproot
