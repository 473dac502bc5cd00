#include "dumpreader/sources/windows_context.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"

namespace heaproot {
namespace {

/// The general registers are one run of words. The last two fields are positions in that run.
struct ContextShape {
  Arch arch;
  unsigned word_size;
  unsigned first_register;
  unsigned register_count;
  unsigned stack_pointer;
  unsigned instruction_pointer;
};

constexpr std::array kContextShapes = {
    ContextShape{Arch::X64, 8, 120, 17, 4, 16},
    ContextShape{Arch::X86, 4, 156, 11, 10, 7},
    ContextShape{Arch::Arm64, 8, 8, 33, 31, 32},
    ContextShape{Arch::Arm, 4, 4, 16, 13, 15},
};

}  // namespace

std::optional<NativeThread> read_windows_context(uint32_t id, Arch arch, ByteView context) {
  const auto shape = std::ranges::find(kContextShapes, arch, &ContextShape::arch);  // NOLINT(*-qualified-auto)
  if (shape == kContextShapes.end()) return std::nullopt;
  NativeThread thread{id};
  Cursor cursor(context, shape->first_register);
  for (unsigned index = 0; index < shape->register_count; ++index)
    thread.registers.push_back(cursor.sized(shape->word_size));
  thread.stack_pointer = thread.registers[shape->stack_pointer];
  thread.instruction_pointer = thread.registers[shape->instruction_pointer];
  return cursor.ok() ? std::optional(std::move(thread)) : std::nullopt;
}

std::optional<NativeThread> read_wow64_context(uint32_t id, Arch host, ByteView context, Address teb,
                                               const AddressSpace& memory) {
  // A thread that is running 32-bit code has its registers in the real context.
  constexpr unsigned kCodeSegment = 56;
  constexpr uint16_t kCodeSegmentOf32Bits = 0x23;
  if (host == Arch::X64 && Cursor(context, kCodeSegment).u16() == kCodeSegmentOf32Bits) {
    auto thread = read_windows_context(id, host, context);
    if (!thread) return std::nullopt;
    for (uint64_t& value : thread->registers) value &= UINT32_MAX;
    thread->stack_pointer &= UINT32_MAX;
    return thread;
  }
  // One that is in a system call has saved them behind TlsSlots[WOW64_TLS_CPURESERVED], after flags and a machine.
  constexpr Address kSavedStateSlot = 0x1488;
  constexpr size_t kSavedStateHeader = 4;
  std::array<uint8_t, 8> pointer{};
  std::array<uint8_t, 256> saved{};
  if (memory.read(teb + kSavedStateSlot, pointer) != pointer.size()) return std::nullopt;
  const size_t size = memory.read(load<Address>(pointer.data()) + kSavedStateHeader, saved);
  return read_windows_context(id, Arch::X86, ByteView(saved).first(size));
}

}  // namespace heaproot
