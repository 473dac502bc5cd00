// A heap as a pprof profile (profile.proto in google/pprof), in which a stack is an owner path and its leaf a type.
// Frames are names alone, so the profiles of any processes and builds can be merged and subtracted.
#pragma once

#include "base/work.h"
#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// Only live objects count. Returns the size of the file.
Result<Bytes> write_pprof_file(const Snapshot& snapshot, const std::string& path, const Work& work);

}  // namespace heaproot
