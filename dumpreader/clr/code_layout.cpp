#include "dumpreader/clr/code_layout.h"

#include <fmt/core.h>

namespace heaproot {

bool has_unwinder(const RuntimeLayout& layout) {
  return layout.arch == Arch::X64 || (layout.arch == Arch::Arm64 && layout.os == Os::Linux);
}

MaybeCodeLayout code_layout_of(const RuntimeLayout& layout) {
  if (!has_unwinder(layout) || layout.major < 6 || layout.major > 10) {
    return tl::unexpected(fmt::format("heaproot cannot read the stacks of .NET {} on {} {}", layout.major,
                                      os_name(layout.os), arch_name(layout.arch)));
  }
  CodeLayout code;
  if (layout.major < 9) {
    // A Thread starts with one more pointer and has its domain before its id, and a call's Frame has one more argument.
    code = {.thread_state = 8,
            .thread_mode = 12,
            .first_frame = 16,
            .managed_id = 32,
            .call_stack_pointer = 32,
            .call_return = 40,
            .call_frame_pointer = 48,
            .dynamic_method_name = 24,
            .token_bits = 20 - layout.major};
  }
  const bool is_arm64 = layout.arch == Arch::Arm64;
  const bool is_windows = layout.os == Os::Windows;
  code.block_return = is_arm64 ? 8 : is_windows ? 64 : 96;
  code.block_frame_pointer = is_windows ? -40 : -8;
  code.block_end = is_arm64 ? 168 : 8;
  return code;
}

}  // namespace heaproot
