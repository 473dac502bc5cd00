// The HeapLookup that reads a .hrindex file.
#pragma once

#include "analysis/heaps/heap_lookup.h"

namespace heaproot {

/// Null if `path` is no index that can be used as one.
Result<std::unique_ptr<HeapLookup>> open_index_lookup(const std::string& path, const Work& work);

}  // namespace heaproot
