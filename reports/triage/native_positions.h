// The crash and the native position of each thread, as data and as parts of a report. It needs no CLR.
// The structs hold text as the dump has it; the views make it printable.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dumpreader/symbols/symbolizer.h"
#include "reports/report.h"
#include "reports/triage/crash_codes.h"

namespace heaproot {

struct ResolvedCrash {
  Crash crash;
  CrashCode code;
  /// Nothing if the dump does not tell, as when the runtime has createdump record an unhandled exception.
  std::optional<NativePosition> position;
};

/// Threads that stand at one address.
struct ThreadGroup {
  NativePosition position;
  std::vector<uint32_t> threads;
  /// Then it holds that thread alone, at the position of the fault if that is known.
  bool crashed = false;
};

struct NativePositions {
  std::optional<ResolvedCrash> crash;
  /// The crashed thread, then the largest group first.
  std::vector<ThreadGroup> groups;
};

/// Reads the symbols of one module at most.
std::optional<ResolvedCrash> resolve_crash(const Target& target, const std::vector<std::string>& binaries);
NativePositions find_native_positions(const Target& target, const std::vector<std::string>& binaries);

/// "libshop.so!store_total (checkout.c:20)", or "libshop.so+0x111b".
std::string position_text(const NativePosition& position);
/// "Thread 4711 crashed with SIGSEGV at libshop.so!store_total (checkout.c:20)."
std::string crash_sentence(const ResolvedCrash& resolved);

/// Null without a crash.
Json crash_json(const std::optional<ResolvedCrash>& resolved);
/// Two columns without titles.
Table crash_table(const ResolvedCrash& resolved);

/// Of the first `top` groups.
Json thread_groups_json(const std::vector<ThreadGroup>& groups, size_t top);
Table thread_groups_table(const std::vector<ThreadGroup>& groups, size_t top);

/// One for each module whose symbols are missing or wrong. They do not make an answer partial.
Warnings symbol_warnings(const NativePositions& positions);

}  // namespace heaproot
