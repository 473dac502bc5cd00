// The words for a crash and for a native position, which the views and triage's finding share. All are printable.
#pragma once

#include <string>
#include <vector>

#include "analysis/native/native_positions.h"

namespace heaproot {

/// "libshop.so!store_total (checkout.c:20)", or "libshop.so+0x111b".
std::string position_text(const NativePosition& position);
/// "Thread 4711 crashed with SIGSEGV at libshop.so!store_total (checkout.c:20)."
std::string crash_sentence(const ResolvedCrash& resolved);

struct CrashLine {
  /// Empty if the line continues the one before.
  std::string label;
  std::string text;
};

/// All that is known of a crash: its code, thread, accessed address and position.
std::vector<CrashLine> crash_lines(const ResolvedCrash& resolved);

}  // namespace heaproot
