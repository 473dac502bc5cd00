#include <algorithm>
#include <utility>

#include "base/cursor.h"
#include "dumpreader/stacks/unwind.h"

namespace heaproot {
namespace {

constexpr uint32_t kInstructionSize = 4;
constexpr uint32_t kLengthMask = 0x3FFFF;
constexpr uint8_t kEndOfCodes = 0xE4;

/// One code stands for one instruction. Its first byte tells its size, and its bytes run from the highest.
struct Arm64Code {
  uint8_t first = kEndOfCodes;
  uint32_t bits = 0;
};

std::vector<Arm64Code> codes_from(ByteView bytes, size_t index) {
  std::vector<Arm64Code> codes;
  for (Cursor cursor(bytes, index); cursor.remaining() > 0;) {
    Arm64Code code{cursor.u8()};
    if (code.first == kEndOfCodes) break;
    const bool is_long = (code.first >= 0xC0 && code.first < 0xE0) || code.first == 0xE2;
    code.bits = code.first;
    for (int left = code.first == 0xE0 ? 3 : is_long ? 1 : 0; left > 0; --left)
      code.bits = code.bits << 8 | cursor.u8();
    codes.push_back(code);
  }
  return codes;
}

class Arm64Unwinder {
 public:
  explicit Arm64Unwinder(const FrameRegisters& registers) : sp_(registers.sp), fp_(registers.fp) {}

  void undo(const Arm64Code& code) {
    constexpr uint8_t kSaveNext = 0xE6;
    // It stands for one more pair of registers, after those of the code that follows.
    further_pairs_ = std::exchange(pending_pairs_, code.first == kSaveNext ? pending_pairs_ + 1 : 0);
    const Bytes low5 = code.bits & 31;
    const Bytes low6 = code.bits & 63;
    const unsigned number = 19 + (code.bits >> 6 & 15);
    if (code.first < 0x20) return free(16 * low5);
    if (code.first < 0x40) return restore_pairs(19, 0, 8 * low5);
    if (code.first < 0x80) return restore({29, 30}, 8 * low6, 0);
    if (code.first < 0xC0) return restore({29, 30}, 0, 8 * (low6 + 1));
    if (code.first < 0xC8) return free(Bytes{16} * (code.bits & 0x7FF));
    if (code.first < 0xCC) return restore_pairs(number, 8 * low6, 0);
    if (code.first < 0xD0) return restore_pairs(number, 0, 8 * (low6 + 1));
    if (code.first < 0xD4) return restore({number}, 8 * low6, 0);
    if (code.first < 0xD6) return restore({19 + (code.bits >> 5 & 15)}, 0, 8 * (low5 + 1));
    if (code.first < 0xD8) return restore({19 + 2 * (code.bits >> 6 & 7), 30}, 8 * low6, 0);
    if (code.first == 0xDA || code.first == 0xDB) return free(8 * (low6 + 1));
    if (code.first == 0xDE) return free(8 * (low5 + 1));
    if (code.first == 0xE0) return free(Bytes{16} * (code.bits & 0xFFFFFF));
    if (code.first == 0xE1) sp_ = fp_;
    if (code.first == 0xE2) sp_ = fp_ - Bytes{8} * (code.bits & 0xFF);
  }

  std::optional<Unwound> take_return(const FrameRegisters& registers, MemoryReader& stack) const {
    // Above these bits, a return address may be signed.
    constexpr Address kAddressBits = (Address{1} << 48) - 1;
    const MaybeAddress ip = lr_slot_ != 0 ? stack.pointer(lr_slot_) : registers.lr;
    const MaybeAddress fp = fp_slot_ != 0 ? stack.pointer(fp_slot_) : fp_;
    if (!is_set(ip) || !fp) return std::nullopt;
    return Unwound{{ip.value_or(0) & kAddressBits, sp_, *fp}, lr_slot_, fp_slot_};
  }

 private:
  void free(Bytes size) { sp_ += size; }

  void restore_pairs(unsigned first, Bytes offset, Bytes freed) {
    for (unsigned pair = 0; pair <= further_pairs_; ++pair)
      restore({first + 2 * pair, first + 2 * pair + 1}, offset + Bytes{16} * pair, 0);
    free(freed);
  }

  void restore(std::initializer_list<unsigned> numbers, Bytes offset, Bytes freed) {
    for (const unsigned number : numbers) {
      if (number == 29) fp_slot_ = sp_ + offset;
      if (number == 30) lr_slot_ = sp_ + offset;
      offset += 8;
    }
    free(freed);
  }

  Address sp_;
  Address fp_;
  Address fp_slot_ = 0;
  Address lr_slot_ = 0;
  unsigned pending_pairs_ = 0;
  unsigned further_pairs_ = 0;
};

/// An .xdata record.
struct Arm64UnwindData {
  /// Each epilog's first instruction, and above bit 22 the index of its first code.
  std::vector<uint32_t> epilogs;
  std::vector<uint8_t> codes;
};

std::optional<Arm64UnwindData> read_unwind_data(const ImageReader& image, uint64_t start) {
  const auto words = [&](size_t count) {
    start += 4 * count;
    return read_bytes(image, start - 4 * count, 4 * count);
  };
  const uint32_t header = Cursor(words(1)).u32();
  uint32_t epilogs = header >> 22 & 31;
  uint32_t code_words = header >> 27;
  if (header != 0 && header >> 22 == 0) {
    const uint32_t extension = Cursor(words(1)).u32();
    epilogs = extension & 0xFFFF;
    code_words = extension >> 16 & 0xFF;
  }
  // Then the count is the index of the codes of the only epilog, which ends the function.
  const bool has_one_epilog = (header >> 21 & 1) != 0;
  const auto scopes = words(has_one_epilog ? 0 : epilogs);
  Arm64UnwindData data{.codes = words(code_words)};
  if (data.codes.empty()) return std::nullopt;
  for (Cursor cursor(scopes); cursor.fits(1, 4);) data.epilogs.push_back(cursor.u32());
  if (has_one_epilog) {
    const auto length = static_cast<uint32_t>(codes_from(data.codes, epilogs).size()) + 1;
    data.epilogs.push_back(epilogs << 22 | ((header - length) & kLengthMask));
  }
  return data;
}

/// Those of the instructions that have built the frame and are not yet undone, at that instruction of the function.
std::vector<Arm64Code> codes_to_undo(const Arm64UnwindData& data, size_t instruction) {
  std::vector<Arm64Code> codes = codes_from(data.codes, 0);
  size_t skipped = codes.size() - std::min(codes.size(), instruction);
  const auto after =
      std::ranges::find_if(data.epilogs, [&](uint32_t scope) { return (scope & kLengthMask) > instruction; });
  if (skipped == 0 && after != data.epilogs.begin()) {
    const uint32_t scope = *std::prev(after);
    std::vector<Arm64Code> epilog = codes_from(data.codes, scope >> 22);
    if (const size_t done = instruction - (scope & kLengthMask); done <= epilog.size()) {
      codes = std::move(epilog);
      skipped = done;
    }
  }
  codes.erase(codes.begin(), codes.begin() + static_cast<ptrdiff_t>(skipped));
  return codes;
}

}  // namespace

std::optional<uint32_t> arm64_function_length(const ImageReader& image, uint32_t unwind_codes) {
  const auto header = read_bytes(image, unwind_codes, 4);
  // The low bits mark the packed form, which neither the JIT nor crossgen writes.
  if (header.empty() || unwind_codes % 4 != 0) return std::nullopt;
  return (Cursor(header).u32() & kLengthMask) * kInstructionSize;
}

std::optional<Unwound> unwind_arm64(const Function& function, uint32_t offset, const FrameRegisters& registers,
                                    const ImageReader& image, MemoryReader& stack) {
  const std::optional<Arm64UnwindData> data = read_unwind_data(image, function.unwind_codes);
  if (!data) return std::nullopt;
  Arm64Unwinder unwinder(registers);
  for (const Arm64Code& code : codes_to_undo(*data, (offset - function.start) / kInstructionSize)) unwinder.undo(code);
  return unwinder.take_return(registers, stack);
}

}  // namespace heaproot
