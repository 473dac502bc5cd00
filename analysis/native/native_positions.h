// A native position is the module, function and line that an instruction belongs to. This finds that of a crash and
// of each thread, and needs no CLR. The structs hold text as the dump has it, so make it printable before showing it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/native/crash_codes.h"
#include "base/result.h"
#include "dumpreader/symbols/symbolizer.h"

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
  /// The crashed thread has a group to itself, at the position of the fault if that is known.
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

/// One for each module whose symbols are missing or wrong. They do not make an answer partial.
Warnings symbol_warnings(const NativePositions& positions);

}  // namespace heaproot
