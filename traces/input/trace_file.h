// From a path to events. The format is told by content, and gzip, zstd and zip are unpacked to a temporary file.
#pragma once

#include "base/work.h"
#include "traces/event.h"

namespace heaproot::traces {

/// A trace that is cut off or damaged gives what it holds, and says so in its facts. Errors name `path`.
Result<TraceFacts> read_trace_file(const std::string& path, EventSink& sink, const Work& work);

}  // namespace heaproot::traces
