// A process's memory as a HeapInput.
#pragma once

#include "dumpreader/sources/target.h"
#include "heapgraph/heap_input.h"

namespace heaproot {

struct InputOrigin {
  /// For messages.
  std::string name;
  std::string compression;
  bool compressed_stream_cut_off = false;
};

std::unique_ptr<HeapInput> open_target_input(Target target, InputOrigin origin, const InputOptions& options);

}  // namespace heaproot
