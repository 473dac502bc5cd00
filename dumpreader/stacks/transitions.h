// Native code is not unwound, since its tables are rarely in a dump. Instead, where managed code calls out or is
// interrupted, the runtime leaves a Frame on the stack, and those tell where each run of managed frames starts.
// Before .NET 10 a Frame is known only by its C++ class, so each kind is recognised by its shape.
#pragma once

#include "dumpreader/clr/handles.h"
#include "dumpreader/stacks/code_map.h"

namespace heaproot {

/// The innermost managed frame behind each Frame of a thread, from the innermost.
/// Not whole if the list is broken, or if a Frame leads to code that is neither native nor can be read.
Found<FrameRegisters> read_transitions(CoreClrHeap& heap, CodeMap& code, const ManagedThread& thread,
                                       Address first_frame);

/// Follows the runtime's own helpers out to the managed code that called them.
std::optional<FrameRegisters> leave_helpers(CodeMap& code, FrameRegisters registers);

}  // namespace heaproot
