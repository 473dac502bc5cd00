#include "reports/queries/search_view.h"

#include <fmt/format.h>

#include "analysis/heaps/address_text.h"
#include "reports/jumps.h"
#include "reports/queries/objects_view.h"

namespace heaproot {
namespace {

void add_matches(Table table, uint64_t count, Report& report) {
  if (table.rows.empty()) return;
  std::vector<std::string> rest(table.columns.size());
  rest.back() = fmt::format("[{} more]", format_count(count - table.rows.size()));
  if (count > table.rows.size()) table.add_sum(std::move(rest));
  report.blocks.emplace_back(std::move(table));
}

void add_names(const SearchAnswer& answer, Report& report) {
  using enum Table::Content;
  const auto add_record = [&](const char* list, const char* kind, const Json& record) {
    report.result[list].push_back(record);
    report.records.rows.emplace_back(record)["kind"] = kind;
  };
  Table types{{{"Objects"}, {"Type", Name}}};
  for (const SearchAnswer::Type& type : answer.types.first) {
    add_record("types", "type", {{"name", type.name}, {"count", type.objects}});
    types.rows.push_back({format_count(type.objects), type.name});
    types.link(1, [&] { return type_jumps(type.name); });
  }
  add_matches(std::move(types), answer.types.count, report);
  Table fields{{{"Holds"}, {"Field", Name}}};
  for (const SearchAnswer::Field& field : answer.fields.first) {
    add_record("fields", "field", {{"name", field.name}, {"bytes", field.bytes}});
    fields.rows.push_back({format_bytes(field.bytes), field.name});
    fields.link(1, [&] { return holder_jumps(field.name, "", false); });
  }
  add_matches(std::move(fields), answer.fields.count, report);
  Table frames{{{"Threads"}, {"Method on a stack", Name}}};
  for (const SearchAnswer::Frame& frame : answer.frames.first) {
    add_record("methods", "method",
               {{"name", frame.method}, {"count", frame.threads.size()}, {"threads", frame.threads}});
    frames.rows.push_back({format_count(frame.threads.size()), frame.method});
    frames.link(1, [&] { return Jumps{{"Threads", {"threads"}}, thread_jump(frame.threads.front())}; });
  }
  add_matches(std::move(frames), answer.frames.count, report);
}

}  // namespace

Report search_report(const SearchAnswer& answer) {
  const HeapGraph& graph = answer.heap->graph;
  const std::optional<ObjectList>& strings = answer.strings;
  Report report{.command = "search", .is_provisional = answer.strings_are_pending};
  report.add_warnings(strings ? strings->warnings : answer.heap->warnings);
  report.summary = fmt::format("'{}' is in {}, {}{} and {} on stacks.", answer.query.text,
                               format_count(answer.types.count, "type"), format_count(answer.fields.count, "field"),
                               strings ? ", " + format_count(strings->objects, "live string") : "",
                               format_count(answer.frames.count, "method"));
  if (answer.object)
    report.summary = fmt::format("{} is in a {}.", answer.query.text, graph.type_of(*answer.object).source_name);
  report.blocks.emplace_back(Paragraph{report.summary});
  report.records.columns = {"kind", "name", "count", "bytes", "address", "value"};
  report.result = {{"object", answer.object ? Json(address_text(graph, *answer.object)) : Json()},
                   {"types", Json::array()},
                   {"type_count", answer.types.count},
                   {"fields", Json::array()},
                   {"field_count", answer.fields.count},
                   {"methods", Json::array()},
                   {"method_count", answer.frames.count},
                   {"strings", nullptr},
                   {"string_count", strings ? Json(strings->objects) : Json()}};
  if (answer.object) {
    report.jumps = ObjectJumps(graph).all_from(*answer.object);
    report.hints.push_back(
        {"Look at it.", command_line({"object", answer.heap->path, address_text(graph, *answer.object)})});
  }
  add_names(answer, report);
  if (strings) {
    add_matches(members_table(*strings, report.result["strings"]), strings->objects, report);
    for (const Json& record : report.result["strings"]) report.records.rows.emplace_back(record)["kind"] = "string";
    if (strings->objects > 0)
      report.jumps.push_back({"All these strings, and what holds them", question_of(strings->query.set)});
  } else if (!answer.strings_are_pending) {
    report.blocks.emplace_back(Paragraph{answer.heap->memory() != nullptr
                                             ? "Strings were not searched, which needs --show-values."
                                             : "Strings were not searched, since this input holds no values."});
  }
  return report;
}

}  // namespace heaproot
