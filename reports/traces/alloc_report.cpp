#include "reports/traces/alloc_report.h"

#include <fmt/format.h>

#include "base/text.h"
#include "reports/traces/allocating_stacks.h"
#include "reports/traces/stack_exports.h"
#include "reports/traces/trace_report.h"

namespace heaproot {
namespace {

/// Keeps the default ten types within one screen.
constexpr size_t kStacksInText = 3;

/// Without its stacks.
Json allocated_type_row(const AllocatedType& type, const FrameNames& names, size_t listed_stacks) {
  Bytes unlisted = 0;
  for (const BlamedStack& stack : Page{.offset = listed_stacks}.of(type.stacks)) unlisted += stack.weight.amount;
  const BlamedStack& heaviest = type.stacks.front();
  return {{"name", type.name},
          {"event_name", type.event_name},
          {"bytes", type.weight.amount},
          {"samples", type.weight.samples},
          {"large_object_bytes", type.large_object_bytes},
          {"method", names[heaviest.frames[heaviest.blamed]]},
          {"other_stacks_bytes", unlisted}};
}

Item allocated_type_item(const AllocatedType& type, const FrameNames& names, Bytes total) {
  const auto bytes = static_cast<double>(type.weight.amount);
  Item item{fmt::format("~{} {:>4}", format_bytes(type.weight.amount), format_share(bytes, static_cast<double>(total))),
            type.name, format_count(type.weight.samples, "sample")};
  if (type.large_object_bytes > 0)
    item.note += ", " + format_share(static_cast<double>(type.large_object_bytes), bytes) + " in large objects";
  item.details = allocating_stack_lines(type, names, kStacksInText);
  return item;
}

}  // namespace

Report trace_alloc_report(const AllocationRanking& ranking, size_t stacks_per_type, const ViewOptions& view) {
  const Allocations& listed = ranking.listed;
  const Weight& total = ranking.total;
  Report report = start_trace_report("trace alloc", listed.trace);
  report.records.columns = {"name", "bytes", "samples", "large_object_bytes", "method"};
  ItemList list;
  Json types = Json::array();
  Bytes remainder = total.amount;
  // A JSON object copies its members as it grows, so the large ones, `stacks` and `types`, are added last.
  for (const AllocatedType& type : listed.types) {
    const Json row = allocated_type_row(type, listed.names, stacks_per_type);
    report.records.rows.push_back(row);
    types.emplace_back(row)["stacks"] = allocating_stacks_json(type, listed.names, stacks_per_type);
    list.items.push_back(allocated_type_item(type, listed.names, total.amount));
    remainder -= type.weight.amount;
  }
  const size_t other_types = ranking.type_count - listed.types.size();
  report.result.update({{"sampling", listed.randomized ? "random" : "tick"},
                        {"samples", total.samples},
                        {"bytes", total.amount},
                        {"remainder_bytes", remainder},
                        {"remainder_types", other_types}});
  if (listed.untested_bytes) report.result["untested_bytes"] = *listed.untested_bytes;
  report.result["types"] = std::move(types);
  const bool survived = listed.untested_bytes.has_value();
  const Paragraph untested{fmt::format("~{} more was allocated after the last collection, and may be alive or not.",
                                       format_bytes(listed.untested_bytes.value_or(0)))};

  if (!ranking.has_samples) {
    say_none_recorded(survived ? "sample that survived a collection" : "allocation samples",
                      survived ? "survivors" : "alloc", report);
    if (listed.untested_bytes > 0U) report.blocks.emplace_back(untested);
    return report;
  }
  if (ranking.type_count == 0) {
    report.summary = fmt::format("No sampled type matches {}.", ranking.pattern);
    report.blocks.emplace_back(Paragraph{report.summary});
    return report;
  }
  report.summary = fmt::format(
      "About {} {}, going by {}; {} is {} of it.", format_bytes(total.amount), survived ? "survived" : "were allocated",
      format_count(total.samples, "sample"), ranking.heaviest_type,
      format_share(static_cast<double>(ranking.heaviest_bytes), static_cast<double>(total.amount)));
  report.blocks.emplace_back(Paragraph{
      fmt::format("{}  ~{} in {}, estimated from {}", survived ? "Survived" : "Allocated", format_bytes(total.amount),
                  format_ms(traces::to_ms(listed.trace.facts.duration)), format_count(total.samples, "sample"))});
  report.blocks.emplace_back(std::move(list));
  if (other_types > 0) {
    report.blocks.emplace_back(
        Paragraph{fmt::format("   ~{} in {}", format_bytes(remainder), format_count(other_types, "other type"))});
  }
  if (listed.untested_bytes > 0U) report.blocks.emplace_back(untested);
  report.hints.push_back({survived ? "See what holds it." : "See which of it stays alive.",
                          command_line({"diff", "BEFORE", "AFTER", "--trace", listed.trace.path})});
  if (view.figures && !ranking.profile.empty()) {
    report.figures.emplace_back(
        flame_graph("Allocated bytes by call stack (sampled)", ranking.profile, listed.names, Unit::Size, 1));
  }
  return report;
}

}  // namespace heaproot
