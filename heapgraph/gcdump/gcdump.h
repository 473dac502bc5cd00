// The .gcdump files of dotnet-gcdump, PerfView and Visual Studio, both ways. See docs/gcdump.md.
#pragma once

#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// Reads and checks the whole file, and keeps it in memory. `name` is for messages.
Result<std::unique_ptr<HeapInput>> open_gcdump_file(const File& file, const std::string& name,
                                                    const std::string& compression, const Work& work);

/// Garbage included. A folded node becomes one object with the bytes of all. Atomic, and readable by the owner alone.
/// Returns the file's size.
Result<Bytes> write_gcdump_file(const Snapshot& snapshot, const std::string& path, const Work& work);

}  // namespace heaproot
