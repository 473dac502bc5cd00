#include "analysis/native/native_positions.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "dumpreader/symbols/symbol_search.h"

namespace heaproot {
namespace {

std::optional<ResolvedCrash> resolve_crash_with(const Target& target, Symbolizer& symbolizer) {
  if (!target.crash) return std::nullopt;
  ResolvedCrash resolved{*target.crash, describe_crash_code(target.os, target.crash->code)};
  if (const auto address = target.crash->instruction_pointer) resolved.position = symbolizer.resolve(*address);
  return resolved;
}

}  // namespace

std::optional<ResolvedCrash> resolve_crash(const Target& target, const std::vector<std::string>& binaries) {
  Symbolizer symbolizer(target, symbol_folders(target.binary_folders(binaries)));
  return resolve_crash_with(target, symbolizer);
}

NativePositions find_native_positions(const Target& target, const std::vector<std::string>& binaries) {
  Symbolizer symbolizer(target, symbol_folders(target.binary_folders(binaries)));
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

Warnings symbol_warnings(const NativePositions& positions) {
  Warnings warnings;
  std::set<std::string> seen;
  const auto add = [&](const NativePosition& position) {
    const SymbolStatus status = position.status;
    const std::string module = printable(base_name(position.module));
    if (status == SymbolStatus::Unavailable && warnings.empty())
      warnings.push_back({"no_native_symbols", position.note + "; positions are given as offsets", false});
    const bool more_symbols_would_help = status == SymbolStatus::NotFound || status == SymbolStatus::Mismatch;
    if ((!more_symbols_would_help && status != SymbolStatus::UnknownBuild) || !seen.insert(position.module).second)
      return;
    warnings.push_back({status == SymbolStatus::Mismatch ? "mismatched_symbols" : "missing_symbols",
                        module + ": " + printable(position.note), false});
    if (more_symbols_would_help)
      warnings.back().hints = {{"Give a folder or symbol store with the modules' symbols as --binaries.", ""}};
  };
  if (positions.crash && positions.crash->position) add(*positions.crash->position);
  for (const ThreadGroup& group : positions.groups) add(group.position);
  return warnings;
}

}  // namespace heaproot
