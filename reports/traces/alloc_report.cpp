#include <fmt/format.h>

#include "analysis/type_pattern.h"
#include "base/text.h"
#include "reports/traces/allocations.h"

namespace heaproot {
namespace {

constexpr size_t kStacksInText = 3;

/// A JSON object copies its members as it grows, so the large ones are added last, here and in the result.
void add_allocated_type(const Allocations& found, const AllocatedType& type, size_t most_stacks, Json& types,
                        Records& records) {
  Json stacks = Json::array();
  Bytes listed = 0;
  for (const AllocatingStack& stack : std::span(type.stacks).first(std::min(type.stacks.size(), most_stacks))) {
    stacks.push_back(found.stack_json(stack));
    listed += stack.weight.amount;
  }
  records.rows.push_back({{"name", type.name},
                          {"event_name", type.event_name},
                          {"bytes", type.weight.amount},
                          {"samples", type.weight.samples},
                          {"large_object_bytes", type.large_object_bytes},
                          {"method", stacks.front()["method"]},
                          {"other_stacks_bytes", type.weight.amount - listed}});
  types.emplace_back(records.rows.back())["stacks"] = std::move(stacks);
}

Item allocated_type_item(const Allocations& found, const AllocatedType& type, Bytes total) {
  const auto bytes = static_cast<double>(type.weight.amount);
  Item item{fmt::format("~{} {:>4}", format_bytes(type.weight.amount), format_share(bytes, static_cast<double>(total))),
            type.name, format_count(type.weight.samples, "sample")};
  if (type.large_object_bytes > 0)
    item.note += ", " + format_share(static_cast<double>(type.large_object_bytes), bytes) + " in large objects";
  for (const auto& [line, weight] : found.stack_lines(type, kStacksInText))
    item.details.push_back(fmt::format("{:>4}  {}", format_share(static_cast<double>(weight), bytes), line));
  return item;
}

/// With the type as the innermost frame.
WeightedStacks stacks_with_types(Allocations& found) {
  WeightedStacks stacks;
  for (const AllocatedType& type : found.types) {
    const FrameId leaf = found.names.add("new " + type.name);
    for (AllocatingStack stack : type.stacks) {
      stack.frames.push_back(leaf);
      stacks[std::move(stack.frames)] += stack.weight;
    }
  }
  return stacks;
}

}  // namespace

Result<Report> trace_alloc_report(const TraceInput& input, const AllocQuery& query, const QueryOptions& options) {
  HR_TRY(found, read_allocations(input, options.input.work));
  const bool has_samples = !found.types.empty();
  if (!query.pattern.empty()) {
    const TypePattern pattern(query.pattern);
    std::erase_if(found.types, [&](const AllocatedType& type) { return !pattern.matches(type.name); });
  }
  Weight total;
  for (const AllocatedType& type : found.types) total += type.weight;

  Report report = start_trace_report("trace alloc", found);
  report.records.columns = {"name", "bytes", "samples", "large_object_bytes", "method"};
  ItemList list;
  Json types = Json::array();
  Bytes remainder = total.amount;
  for (const AllocatedType& type : std::span(found.types).first(std::min(found.types.size(), options.top))) {
    add_allocated_type(found, type, query.stacks, types, report.records);
    list.items.push_back(allocated_type_item(found, type, total.amount));
    remainder -= type.weight.amount;
  }
  const size_t other_types = found.types.size() - list.items.size();
  report.result.update({{"sampling", found.randomized ? "random" : "tick"},
                        {"samples", total.samples},
                        {"bytes", total.amount},

                        {"remainder_bytes", remainder},
                        {"remainder_types", other_types}});
  report.result["types"] = std::move(types);

  if (!has_samples) {
    say_none_recorded("allocation samples", "alloc", report);
  } else if (found.types.empty()) {
    report.summary = fmt::format("No sampled type matches {}.", query.pattern);
    report.blocks.emplace_back(Paragraph{report.summary});
  } else {
    const AllocatedType& first = found.types.front();
    report.summary =
        fmt::format("About {} were allocated, going by {}; {} is {} of it.", format_bytes(total.amount),
                    format_count(total.samples, "sample"), first.name,
                    format_share(static_cast<double>(first.weight.amount), static_cast<double>(total.amount)));
    report.blocks.emplace_back(
        Paragraph{fmt::format("Allocated  ~{} in {}, estimated from {}", format_bytes(total.amount),
                              format_ms(traces::to_ms(found.facts.duration)), format_count(total.samples, "sample"))});
    report.blocks.emplace_back(std::move(list));
    if (other_types > 0) {
      report.blocks.emplace_back(
          Paragraph{fmt::format("   ~{} in {}", format_bytes(remainder), format_count(other_types, "other type"))});
    }
    report.hints.push_back(
        {"See which of it stays alive.", command_line({"diff", "BEFORE", "AFTER", "--trace", input.path})});
  }

  if (options.figures || !query.exports.folded.empty() || !query.exports.speedscope.empty()) {
    const WeightedStacks stacks = stacks_with_types(found);
    if (options.figures && !stacks.empty())
      report.figures.emplace_back(
          flame_graph("Allocated bytes by call stack (sampled)", stacks, found.names, Unit::Size, 1));
    HR_CHECK(write_stack_exports(query.exports, stacks, found.names, Unit::Size, 1, report));
  }
  return report;
}

}  // namespace heaproot
