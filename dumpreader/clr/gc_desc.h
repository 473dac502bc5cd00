// Where a type's objects have references. The GC reads that from the GCDesc, which every runtime puts just below the
// MethodTable.
#pragma once

#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/type_system.h"

namespace heaproot {

/// Ascending: from the object's start, or for an array from an element's start. Nothing if the GCDesc is damaged.
std::optional<std::vector<uint32_t>> reference_offsets(MemoryReader& memory, Address method_table,
                                                       const TypeOutline& type);

}  // namespace heaproot
