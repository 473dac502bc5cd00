#include "analysis/native/crash_text.h"

#include <fmt/core.h>

#include "base/text.h"

namespace heaproot {
namespace {

/// Systems leave the addresses below this unmapped, so an access there is mostly to a member of a null pointer.
constexpr Address kNullPageEnd = 64 * kKiB;

std::string source_frame_text(const SourceFrame& frame) {
  return printable(frame.line == 0 ? frame.function
                                   : fmt::format("{} ({}:{})", frame.function, base_name(frame.file), frame.line));
}

}  // namespace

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

std::vector<CrashLine> crash_lines(const ResolvedCrash& resolved) {
  const auto& [crash, code, position] = resolved;
  std::vector<CrashLine> lines;
  lines.push_back({"Crash", code.meaning.empty() ? code.name : code.name + ", " + code.meaning});
  if (crash.thread != 0) lines.push_back({"Thread", std::to_string(crash.thread)});
  if (const auto address = crash.fault_address) {
    lines.push_back(
        {"Accessed", format_address(*address) + (*address < kNullPageEnd ? ", probably through a null pointer" : "")});
  }
  if (!position) return lines;
  lines.push_back({"Position", position_text(*position)});
  for (size_t index = 1; index < position->frames.size(); ++index)
    lines.push_back({"", "inlined into " + source_frame_text(position->frames[index])});
  if (!position->note.empty()) lines.push_back({"", printable(position->note)});
  return lines;
}

}  // namespace heaproot
