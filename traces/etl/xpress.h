// The plain LZ77 of Microsoft's Xpress (MS-XCA 2.4), with which ETW compresses buffers.
#pragma once

#include "base/units.h"

namespace heaproot::traces {

/// Stops when `out` is full, or at the end of `packed` or at damage in it. Returns the bytes written.
size_t unpack_xpress(ByteView packed, ByteBuffer out);

}  // namespace heaproot::traces
