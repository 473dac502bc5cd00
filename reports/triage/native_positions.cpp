#include "reports/triage/native_positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "dumpreader/symbols/symbol_search.h"

namespace heaproot {
namespace {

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

std::string source_frame_text(const SourceFrame& frame) {
  return printable(frame.line == 0 ? frame.function
                                   : fmt::format("{} ({}:{})", frame.function, base_name(frame.file), frame.line));
}

std::optional<ResolvedCrash> resolve_crash_with(const Target& target, Symbolizer& symbolizer) {
  if (!target.crash) return std::nullopt;
  ResolvedCrash resolved{*target.crash, describe_crash_code(target.os, target.crash->code)};
  if (const auto address = target.crash->instruction_pointer) resolved.position = symbolizer.resolve(*address);
  return resolved;
}

std::string thread_ids_text(const std::vector<uint32_t>& ids) {
  constexpr size_t kIdsShown = 4;
  const size_t shown = std::min(ids.size(), kIdsShown);
  return fmt::format("{}{}", fmt::join(std::span(ids).first(shown), " "), shown < ids.size() ? " ..." : "");
}

}  // namespace

std::optional<ResolvedCrash> resolve_crash(const Target& target, const std::vector<std::string>& binaries) {
  Symbolizer symbolizer(target, symbol_folders(binaries));
  return resolve_crash_with(target, symbolizer);
}

NativePositions find_native_positions(const Target& target, const std::vector<std::string>& binaries) {
  Symbolizer symbolizer(target, symbol_folders(binaries));
  NativePositions positions{resolve_crash_with(target, symbolizer)};
  std::map<Address, std::vector<uint32_t>> by_address;
  for (const NativeThread& thread : target.threads) {
    if (target.crash && thread.id == target.crash->thread) {
      const Address address = target.crash->instruction_pointer.value_or(thread.instruction_pointer);
      positions.groups.push_back({symbolizer.resolve(address), {thread.id}, true});
    } else {
      by_address[thread.instruction_pointer].push_back(thread.id);
    }
  }
  for (auto& [address, ids] : by_address) {
    std::ranges::sort(ids);
    positions.groups.push_back({symbolizer.resolve(address), std::move(ids)});
  }
  std::ranges::stable_sort(positions.groups, std::greater(),
                           [](const ThreadGroup& group) { return std::pair(group.crashed, group.threads.size()); });
  return positions;
}

std::string position_text(const NativePosition& position) {
  if (position.module.empty()) return format_address(position.address);
  const std::string module = printable(base_name(position.module));
  if (position.frames.empty()) return fmt::format("{}+{:#x}", module, position.offset);
  return module + "!" + source_frame_text(position.frames.front());
}

std::string crash_sentence(const ResolvedCrash& resolved) {
  const uint32_t thread = resolved.crash.thread;
  return fmt::format("{} crashed with {}{}.", thread == 0 ? "The process" : fmt::format("Thread {}", thread),
                     resolved.code.name, resolved.position ? " at " + position_text(*resolved.position) : "");
}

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
  constexpr Address kNullPageEnd = 64 * kKiB;
  const auto& [crash, code, position] = resolved;
  Table table{{{"", Table::Content::Text}, {"", Table::Content::Text}}};
  table.rows.push_back({"Crash", code.meaning.empty() ? code.name : code.name + ", " + code.meaning});
  if (crash.thread != 0) table.rows.push_back({"Thread", std::to_string(crash.thread)});
  if (const auto address = crash.fault_address) {
    table.rows.push_back(
        {"Accessed", format_address(*address) + (*address < kNullPageEnd ? ", probably through a null pointer" : "")});
  }
  if (!position) return table;
  table.rows.push_back({"Position", position_text(*position)});
  for (size_t index = 1; index < position->frames.size(); ++index)
    table.rows.push_back({"", "inlined into " + source_frame_text(position->frames[index])});
  if (!position->note.empty()) table.rows.push_back({"", printable(position->note)});
  return table;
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
  if (rest > 0)
    table.rows.push_back({format_count(rest), "", "in " + format_count(groups.size() - top, "other place")});
  return table;
}

Warnings symbol_warnings(const NativePositions& positions) {
  Warnings warnings;
  std::set<std::string> seen;
  const auto add = [&](const NativePosition& position) {
    const SymbolStatus status = position.status;
    const std::string module = printable(base_name(position.module));
    if (status == SymbolStatus::Unavailable && warnings.empty())
      warnings.push_back({"no_native_symbols", position.note + "; positions are given as offsets", false});
    const bool has_cure = status == SymbolStatus::NotFound || status == SymbolStatus::Mismatch;
    if ((!has_cure && status != SymbolStatus::UnknownBuild) || !seen.insert(position.module).second) return;
    warnings.push_back({status == SymbolStatus::Mismatch ? "mismatched_symbols" : "missing_symbols",
                        module + ": " + printable(position.note), false});
    if (has_cure)
      warnings.back().hints = {{"Give a folder or symbol store with the modules' symbols as --binaries.", ""}};
  };
  if (positions.crash && positions.crash->position) add(*positions.crash->position);
  for (const ThreadGroup& group : positions.groups) add(group.position);
  return warnings;
}

}  // namespace heaproot
