#include <algorithm>
#include <array>

#include "base/cursor.h"
#include "dumpreader/stacks/unwind.h"

namespace heaproot {
namespace {

constexpr unsigned kRbp = 5;
constexpr int kLongestChain = 8;

enum X64Operation : uint8_t {
  kPush,
  kAllocateLarge,
  kAllocateSmall,
  kSetFramePointer,
  kSave,
  kSaveFar,
  /// Only the runtime has this one, outside Windows, for an offset of more than 240.
  kSetFramePointerFar = 11,
};
/// By operation: how many 16-bit slots follow it. Negative for one that no function with a caller has.
constexpr std::array<int, 16> kOperandSlots = {0, 1, 0, 0, 1, 2, 1, 2, 1, 2, -1, 2, -1, -1, -1, -1};

class X64Unwinder {
 public:
  X64Unwinder(const FrameRegisters& registers, const ImageReader& image, MemoryReader& stack)
      : image_(image), stack_(stack), sp_(registers.sp), fp_(registers.fp) {}

  /// Does the rest of an epilog, if the code at `offset` is one that has freed the frame already.
  bool finish_epilog(const Function& function, uint32_t offset) {
    constexpr size_t kLongestEpilog = 24;
    const auto code = read_bytes(image_, offset, std::min<size_t>(kLongestEpilog, function.end - offset));
    Cursor cursor(code);
    std::vector<unsigned> popped;
    while (cursor.ok()) {
      const uint8_t first = cursor.u8();
      const bool has_prefix = (first & 0xF0) == 0x40;
      const uint8_t operation = has_prefix ? cursor.u8() : first;
      if ((operation & 0xF8) == 0x58) {
        popped.push_back((operation & 7U) + (has_prefix && (first & 1) != 0 ? 8 : 0));
        continue;
      }
      if (popped.empty() && !leaves(function, offset, cursor, operation, has_prefix && (first & 8) != 0)) return false;
      // The JIT pops nowhere but in an epilog.
      for (const unsigned number : popped) pop(number);
      return true;
    }
    return false;
  }

  /// Undoes as much of the prolog as has run.
  bool undo_prolog(Function function, uint32_t offset) {
    constexpr uint8_t kChained = 4 << 3;
    uint32_t done = offset - function.start;
    for (int link = 0; link < kLongestChain; ++link, done = UINT32_MAX) {
      const auto header = read_bytes(image_, function.unwind_codes, 4);
      if (header.empty()) return false;
      const uint64_t codes_start = uint64_t{function.unwind_codes} + 4;
      const auto codes = read_bytes(image_, codes_start, size_t{2} * header[2]);
      if (codes.size() != size_t{2} * header[2] || !undo_codes(codes, header[3], done)) return false;
      if ((header[0] & kChained) == 0) return true;
      const auto parent = read_bytes(image_, codes_start + align_up(codes.size(), 4), 12);
      if (parent.empty()) return false;
      function.unwind_codes = Cursor(parent, 8).u32();
    }
    return false;
  }

  std::optional<Unwound> take_return() {
    const MaybeAddress ip = stack_.pointer(sp_);
    const MaybeAddress fp = fp_slot_ != 0 ? stack_.pointer(fp_slot_) : fp_;
    if (!ip || !fp) return std::nullopt;
    return Unwound{{*ip, sp_ + 8, *fp}, sp_, fp_slot_};
  }

 private:
  /// Whether the instruction is a return or a tail call.
  static bool leaves(const Function& function, uint32_t offset, Cursor& rest, uint8_t operation, bool is_wide) {
    if (operation == 0xC3) return true;
    if (operation == 0xFF) {
      const uint8_t operand = rest.u8();
      return operand == 0x25 || (is_wide && (operand & 0x38) == 0x20);
    }
    if (operation != 0xE9) return false;
    const int64_t target = int64_t{offset} + 5 + rest.read<int32_t>();
    return rest.ok() && (target <= function.start || target >= function.end);
  }

  void pop(unsigned number) {
    if (number == kRbp) fp_slot_ = sp_;
    sp_ += 8;
  }

  /// The codes run from the prolog's last instruction to its first, each with the offset of the one after it.
  bool undo_codes(ByteView codes, uint8_t frame, uint32_t done) {
    const bool has_frame_pointer = (frame & 15) == kRbp;
    const Address frame_base = fp_ - Bytes{16} * (frame >> 4);
    const Address saves_base = has_frame_pointer ? frame_base : sp_;
    for (Cursor cursor(codes); cursor.remaining() > 0;) {
      const bool has_run = cursor.u8() <= done;
      const uint8_t code = cursor.u8();
      const unsigned operation = code & 15U;
      const unsigned detail = code >> 4U;
      const int slots = kOperandSlots[operation] + (operation == kAllocateLarge && detail != 0 ? 1 : 0);
      if (slots < 0) return false;
      const uint64_t operand = cursor.sized(size_t{2} * slots);
      if (!cursor.ok()) return false;
      if (!has_run) continue;
      const Bytes amount = slots == 1 ? 8 * operand : operand;
      switch (operation) {
        case kPush: pop(detail); break;
        case kAllocateLarge: sp_ += amount; break;
        case kAllocateSmall: sp_ += Bytes{8} * (detail + 1); break;
        case kSetFramePointer:
        case kSetFramePointerFar:
          if (!has_frame_pointer) return false;
          sp_ = operation == kSetFramePointer ? frame_base : fp_ - 16 * operand;
          break;
        case kSave:
        case kSaveFar:
          if (detail == kRbp) fp_slot_ = saves_base + amount;
          break;
        default: break;
      }
    }
    return true;
  }

  const ImageReader& image_;
  MemoryReader& stack_;
  Address sp_;
  Address fp_;
  Address fp_slot_ = 0;
};

}  // namespace

std::optional<Unwound> unwind_x64(const Function& function, uint32_t offset, const FrameRegisters& registers,
                                  const ImageReader& image, MemoryReader& stack) {
  X64Unwinder unwinder(registers, image, stack);
  const bool is_undone =
      (registers.is_interrupted && unwinder.finish_epilog(function, offset)) || unwinder.undo_prolog(function, offset);
  return is_undone ? unwinder.take_return() : std::nullopt;
}

}  // namespace heaproot
