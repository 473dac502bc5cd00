// Reads EventPipe's .nettrace format, versions 4 to 6, front to back and so from a socket as well as from a file.
#pragma once

#include <functional>

#include "traces/event.h"

namespace heaproot::traces {

/// Waits for some bytes and returns how many it wrote. 0 is the end.
using ByteStream = std::function<size_t(ByteBuffer)>;

bool is_nettrace(ByteView first_bytes);

Result<TraceFacts> read_nettrace(const ByteStream& stream, EventSink& sink);

}  // namespace heaproot::traces
