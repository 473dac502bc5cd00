// A heap as an SQLite database of its own, with the tables of `query` and indexes on them: see docs/sql.md.
#pragma once

#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {

/// Atomic, and readable by the owner alone. Returns the file's size.
Result<Bytes> write_sqlite_file(Snapshot snapshot, const std::string& path, const Work& work);

}  // namespace heaproot
