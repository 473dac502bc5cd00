// From a function's frame to its caller's, by the unwind codes of Windows, which managed code has on every OS.
// Only the registers that locate frames are followed.
#pragma once

#include <optional>

#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/pe_image.h"

namespace heaproot {

struct FrameRegisters {
  Address ip = 0;
  Address sp = 0;
  Address fp = 0;
  /// arm64's link register. It is known only where the thread was interrupted.
  Address lr = 0;
  /// Whether `ip` is where the thread was stopped, rather than an address that a call returns to.
  bool is_interrupted = false;

  /// An address inside the instruction that is under way.
  Address position() const { return is_interrupted ? ip : ip - 1; }
};

/// A RUNTIME_FUNCTION: a method, or one of its handlers. All three count from the base of its image or code heap.
struct Function {
  uint32_t start = 0;
  uint32_t end = 0;
  uint32_t unwind_codes = 0;
};

struct Unwound {
  FrameRegisters caller;
  /// Where the frame kept the return address and the caller's frame pointer. 0 for one that is in its register.
  Address return_slot = 0;
  Address fp_slot = 0;
};

/// `image` reads from the base of the function's offsets, and `offset` is that of `registers.ip`. Nothing if a byte is
/// missing or the codes make no sense. On x64, at most eight chained lists of codes are followed.
std::optional<Unwound> unwind_x64(const Function& function, uint32_t offset, const FrameRegisters& registers,
                                  const ImageReader& image, MemoryReader& stack);
std::optional<Unwound> unwind_arm64(const Function& function, uint32_t offset, const FrameRegisters& registers,
                                    const ImageReader& image, MemoryReader& stack);

/// An arm64 RUNTIME_FUNCTION has no end. Its unwind data starts with its length.
std::optional<uint32_t> arm64_function_length(const ImageReader& image, uint32_t unwind_codes);

}  // namespace heaproot
