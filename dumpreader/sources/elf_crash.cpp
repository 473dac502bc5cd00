#include "dumpreader/sources/elf_crash.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"

namespace heaproot::elf {
namespace {

// Linux's numbers, whatever the host's are.
constexpr uint32_t kTrapSignal = 5;
constexpr uint32_t kBusSignal = 7;
constexpr uint32_t kSegmentationSignal = 11;
/// Those that write a core, but for SIGQUIT, which only asks for one.
constexpr std::array<uint32_t, 9> kCrashSignals = {4, 5, 6, 7, 8, 11, 24, 25, 31};
/// SI_KERNEL: a general protection fault, for which the processor reports no address.
constexpr int32_t kFaultWithoutAddress = 0x80;

/// What the kernel pushes before it calls a handler.
struct SignalFrame {
  SignalInfo info;
  Address instruction_pointer = 0;
};

/// A ucontext, then a siginfo, then the floating-point state that the ucontext points to. The runtime keeps copies of
/// the ucontext on the stack too, and that pointer tells the original.
std::optional<SignalFrame> x64_signal_frame(ByteView bytes, Address address) {
  constexpr uint16_t kUserCodeSegment = 0x33;
  const Bytes distance = Cursor(bytes, 224).u64() - address;
  if (Cursor(bytes, 184).u16() != kUserCodeSegment || distance < 432 || distance > 1024) return std::nullopt;
  const auto info = parse_signal_info(Cursor(bytes, 304).take(128), 8);
  return info ? std::optional(SignalFrame{*info, Cursor(bytes, 168).u64()}) : std::nullopt;
}

/// A siginfo, then a ucontext whose first extension holds the vector registers.
std::optional<SignalFrame> arm64_signal_frame(ByteView bytes) {
  constexpr uint32_t kVectorRegistersMagic = 0x46508001;
  if (Cursor(bytes, 128 + 464).u32() != kVectorRegistersMagic) return std::nullopt;
  const auto info = parse_signal_info(bytes, 8);
  return info ? std::optional(SignalFrame{*info, Cursor(bytes, 128 + 440).u64()}) : std::nullopt;
}

/// The innermost frame of `signal`. It is on the stack that the handler runs on, which may be the alternate one.
std::optional<SignalFrame> find_signal_frame(const Target& target, const NativeThread& thread, uint32_t signal) {
  constexpr Bytes kDeepestHandler = 64 * kKiB;
  constexpr Bytes kFrameAlignment = 16;
  if (target.arch != Arch::X64 && target.arch != Arch::Arm64) return std::nullopt;
  const Address start = align_up(thread.stack_pointer, kFrameAlignment);
  std::vector<uint8_t> stack(kDeepestHandler);
  stack.resize(target.memory->read(start, stack));
  for (size_t offset = 0; offset < stack.size(); offset += kFrameAlignment) {
    const ByteView rest = ByteView(stack).subspan(offset);
    const auto frame = target.arch == Arch::X64 ? x64_signal_frame(rest, start + offset) : arm64_signal_frame(rest);
    if (frame && frame->info.number == signal) return frame;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SignalInfo> parse_signal_info(ByteView bytes, unsigned word_size) {
  Cursor cursor(bytes);
  const SignalInfo info{cursor.u32(), cursor.skip(4).read<int32_t>(), cursor.align(word_size).sized(word_size)};
  return cursor.ok() ? std::optional(info) : std::nullopt;
}

std::optional<Crash> find_crash(const Target& target, const SignalledThread& signalled) {
  using Writer = SignalledThread::Writer;
  const uint32_t signal = signalled.signal;
  if (std::ranges::count(kCrashSignals, signal) == 0) return std::nullopt;
  if (signalled.writer == Writer::Debugger && signal == kTrapSignal) return std::nullopt;  // A breakpoint.

  Crash crash{.code = signal, .thread = signalled.thread.id};
  SignalInfo info = signalled.info.value_or(SignalInfo{});
  bool informed = info.number == signal;
  if (signalled.writer != Writer::Createdump) {
    if (!signalled.thread.registers.empty()) crash.instruction_pointer = signalled.thread.instruction_pointer;
  } else if (const auto frame = find_signal_frame(target, signalled.thread, signal)) {
    // The thread itself is waiting for createdump.
    crash.instruction_pointer = frame->instruction_pointer;
    info = frame->info;
    informed = true;
  } else if (info.code <= 0) {
    // The runtime gave up without any signal, as for an unhandled exception, and createdump made the note up.
    informed = false;
  }
  if (!informed) return crash;
  if (info.code <= 0 && target.pid && static_cast<uint32_t>(info.detail) != *target.pid) return std::nullopt;
  const bool is_access = signal == kSegmentationSignal || signal == kBusSignal;
  if (is_access && info.code > 0 && info.code != kFaultWithoutAddress) crash.fault_address = info.detail;
  return crash;
}

}  // namespace heaproot::elf
