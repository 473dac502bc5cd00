// A running process as a HeapInput.
#pragma once

#include "heapgraph/heap_input.h"

namespace heaproot {

/// Pauses the process once, and again if that copy turns out to have caught the runtime in the middle of a change.
Result<std::unique_ptr<HeapInput>> open_live_input(uint32_t pid, const InputOptions& options);

}  // namespace heaproot
