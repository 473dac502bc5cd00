// Reads ETW's .etl files on any host. Memory is 32 bytes a buffer, and the buffers whose times overlap.
#pragma once

#include "base/file.h"
#include "base/work.h"
#include "traces/event.h"

namespace heaproot::traces {

/// The format has no signature, but always starts with the same record. Needs 80 bytes.
bool is_etl(ByteView first_bytes);

Result<TraceFacts> read_etl(const File& file, EventSink& sink, const Work& work);

}  // namespace heaproot::traces
