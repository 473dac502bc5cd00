// Reads the pointers into malloc's blocks that are in no block and no managed object.
#pragma once

#include "dumpreader/native/memory_map.h"
#include "heapgraph/native/block_owners.h"

namespace heaproot {

NativeRoots read_native_roots(const ManagedHeap& heap, const MemoryMap& map, const BlockIndex& index);

/// Whether a native module is part of .NET's runtime, or of what every program loads.
bool is_runtime_module(const ManagedHeap& heap, std::string_view path);

}  // namespace heaproot
