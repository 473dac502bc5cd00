// Unwind codes and tables of IL offsets. The same bytes serve as the code, its records and the stack.
#include "dumpreader/stacks/unwind.h"

#include "dumpreader/stacks/il_offsets.h"
#include "tests/fuzz/targets.h"
#include "tests/support/bytes_memory.h"

namespace heaproot::fuzz {
namespace {

bool run_unwind(ByteView input) {
  constexpr Address kStack = 0x10000;
  const testing::BytesMemory bytes(kStack, input);
  MemoryReader stack(bytes, 8);
  const ImageReader image = reader_of(input);
  const Function function{0, static_cast<uint32_t>(input.size()), 0};
  bool is_accepted = false;
  for (uint32_t offset = 0; offset < std::min<uint32_t>(function.end, 64); ++offset) {
    const FrameRegisters registers{offset, kStack, kStack + 16, kStack, offset % 2 == 0};
    if (unwind_x64(function, offset, registers, image, stack)) is_accepted = true;
    if (unwind_arm64(function, offset, registers, image, stack)) is_accepted = true;
  }
  for (int major = 6; major <= 10; ++major) il_offset_in_jit_code(image, major, Arch::X64, function.end);
  return is_accepted;
}

std::vector<std::string> unwind_seeds() {
  using namespace std::string_literals;
  // For x64, push rbp and sub rsp, 16. For arm64, stp fp, lr, [sp, -16]! and mov fp, sp.
  const std::string room(64, 'x');
  return {"\x01\x05\x02\x00\x05\x12\x01\x50"s + room, "\x10\x00\x00\x08\xE1\x81\xE4\xE4"s + room};
}

}  // namespace

Target unwind_target() { return {"unwind", run_unwind, unwind_seeds}; }

}  // namespace heaproot::fuzz
