// What is known of an address in managed code, whether the JIT compiled it or it came precompiled.
#pragma once

#include "dumpreader/stacks/unwind.h"

namespace heaproot {

struct ManagedCode {
  Address method_desc = 0;
  /// What the offsets of `function` count from, and the reader of all that lies there.
  Address base = 0;
  ImageReader image;
  Function function;
  /// The method's first instruction, which is not that of `function` in a handler.
  Address method_start = 0;
  /// Of code that the JIT compiled: its table of IL offsets, or 0.
  Address debug_info = 0;
  bool is_precompiled = false;
};

}  // namespace heaproot
