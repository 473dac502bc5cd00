#include "reports/native/native_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.h"

namespace heaproot {
namespace {

/// Enough to find the group in a debugger, and few enough to leave the line's room to the position.
constexpr size_t kIdsShown = 4;

Json printable_or_null(const std::string& text) { return text.empty() ? Json() : Json(printable(text)); }

Json source_frame_json(const SourceFrame& frame) {
  return {{"function", printable_or_null(frame.function)},
          {"file", printable_or_null(frame.file)},
          {"line", frame.line == 0 ? Json() : Json(frame.line)}};
}

Json position_json(const NativePosition& position) {
  Json json = {{"address", format_address(position.address)},
               {"module", printable_or_null(position.module)},
               {"offset", position.module.empty() ? Json() : Json(fmt::format("{:#x}", position.offset))}};
  json.update(source_frame_json(position.frames.empty() ? SourceFrame() : position.frames.front()));
  Json callers = Json::array();
  for (size_t index = 1; index < position.frames.size(); ++index)
    callers.push_back(source_frame_json(position.frames[index]));
  json.update({{"inlined_into", std::move(callers)},
               {"symbols", status_name(position.status)},
               {"build", printable_or_null(position.build)},
               {"symbol_file", printable_or_null(position.symbol_file)},
               {"note", printable_or_null(position.note)}});
  return json;
}

}  // namespace

Json crash_json(const std::optional<ResolvedCrash>& resolved) {
  if (!resolved) return nullptr;
  const Crash& crash = resolved->crash;
  return {{"code", crash.code},
          {"name", resolved->code.name},
          {"meaning", printable_or_null(resolved->code.meaning)},
          {"thread", crash.thread == 0 ? Json() : Json(crash.thread)},
          {"fault_address", crash.fault_address ? Json(format_address(*crash.fault_address)) : Json()},
          {"position", resolved->position ? position_json(*resolved->position) : Json()}};
}

Table crash_table(const ResolvedCrash& resolved) {
  Table table{{{"", Table::Content::Text}, {"", Table::Content::Text}}};
  for (const CrashLine& line : crash_lines(resolved)) table.rows.push_back({line.label, line.text});
  return table;
}

std::string thread_ids_text(const std::vector<uint32_t>& ids) {
  const size_t shown = std::min(ids.size(), kIdsShown);
  return fmt::format("{}{}", fmt::join(std::span(ids).first(shown), " "), shown < ids.size() ? " ..." : "");
}

Json thread_groups_json(const std::vector<ThreadGroup>& groups, size_t top) {
  Json rows = Json::array();
  for (const ThreadGroup& group : std::span(groups).first(std::min(top, groups.size()))) {
    Json row = {{"count", group.threads.size()}, {"threads", group.threads}, {"crashed", group.crashed}};
    row.update(position_json(group.position));
    rows.push_back(std::move(row));
  }
  return rows;
}

Table thread_groups_table(const std::vector<ThreadGroup>& groups, size_t top) {
  Table table{{{"Threads"}, {"Ids", Table::Content::Text}, {"Position", Table::Content::Text}}};
  size_t rest = 0;
  for (const ThreadGroup& group : groups) {
    if (table.rows.size() >= top) {
      rest += group.threads.size();
      continue;
    }
    std::string position = position_text(group.position);
    const SymbolStatus status = group.position.status;
    const std::vector<SourceFrame>& frames = group.position.frames;
    if (!frames.empty() && frames.back().function != frames.front().function)
      position += " in " + printable(frames.back().function);
    if (status == SymbolStatus::Managed || status == SymbolStatus::NoModule) position += ", " + group.position.note;
    table.rows.push_back({format_count(group.threads.size()),
                          thread_ids_text(group.threads) + (group.crashed ? " (crashed)" : ""), std::move(position)});
  }
  if (rest > 0) table.add_sum({format_count(rest), "", "in " + format_count(groups.size() - top, "other place")});
  return table;
}

}  // namespace heaproot
