// Tells from a core's notes and stacks whether the process crashed, and where.
#pragma once

#include <optional>

#include "dumpreader/sources/target.h"

namespace heaproot::elf {

/// The start of a siginfo_t.
struct SignalInfo {
  uint32_t number = 0;
  /// Positive for a fault, and otherwise it says how the signal was sent.
  int32_t code = 0;
  /// A fault's address, or in its low half the process that sent the signal.
  uint64_t detail = 0;
};

std::optional<SignalInfo> parse_signal_info(ByteView bytes, unsigned word_size);

/// From the notes of the first thread that has a signal.
struct SignalledThread {
  enum class Writer : uint8_t { Kernel, Debugger, Createdump };

  NativeThread thread;
  Writer writer = Writer::Kernel;
  uint32_t signal = 0;
  /// NT_SIGINFO.
  std::optional<SignalInfo> info;
};

/// Nothing if the signal only stopped the process, or another process sent it to get a dump.
std::optional<Crash> find_crash(const Target& target, const SignalledThread& signalled);

}  // namespace heaproot::elf
