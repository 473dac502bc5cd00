// Where CoreCLR keeps what only stacks and locks need. Up to .NET 10 it follows from the version, and the rest is found
// by its shape. Later runtimes describe all of it.
#pragma once

#include <optional>

#include "dumpreader/clr/layout.h"

namespace heaproot {

/// What is found by its shape in a runtime that does not describe it.
struct DescribedCode {
  /// The variable that points at the JIT's manager, and in that the first of its code heaps.
  Address jit_manager = 0;
  int code_heaps = 0;
  /// In Module.
  int ready_to_run_info = 0;
  // In ReadyToRunInfo.
  int composite_info = 0;
  int image_base = 0;
  int functions = 0;
  int function_count = 0;
  int cold_parts = 0;
  int cold_part_count = 0;
  int entry_point_buckets = 0;
  /// In SyncBlock: the handle of the Lock that a monitor has once it is waited for, and until then its thin lock.
  int lock_handle = 0;
  int thin_lock = 0;
};

struct CodeLayout {
  // In Thread.
  int thread_state = 0;
  int thread_mode = 4;
  int first_frame = 8;
  int managed_id = 16;
  // In InlinedCallFrame.
  int call_stack_pointer = 24;
  int call_return = 32;
  int call_frame_pointer = 40;
  /// In TransitionBlock: the return address. The other two count from there.
  int block_return = 0;
  int block_frame_pointer = 0;
  int block_end = 0;
  /// In DynamicMethodDesc.
  int dynamic_method_name = 32;
  /// How many bits of its token a MethodDesc has itself.
  int token_bits = 12;
  /// In a HijackFrame. Its Thread lies just before.
  int hijack_arguments = 32;
  std::optional<DescribedCode> described;
};

/// Or else a clause that says why the stacks cannot be read.
using MaybeCodeLayout = tl::expected<CodeLayout, std::string>;

/// Whether heaproot can unwind code of that platform.
bool has_unwinder(const RuntimeLayout& layout);

/// For the versions that have a table.
MaybeCodeLayout code_layout_of(const RuntimeLayout& layout);

}  // namespace heaproot
