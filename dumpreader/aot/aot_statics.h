// NativeAOT's statics. Each type has one object for those of its statics that hold references, with structs lying in
// it, and each thread has one for all thread statics. Finding them needs no symbols.
#pragma once

#include "dumpreader/clr/runtime.h"
#include "dumpreader/clr/statics.h"

namespace heaproot {

/// A slot's `field` is its offset in its object. Its `declared_by` is the variable that points at that object, or for a
/// thread static the object's MethodTable.
Statics read_aot_statics(MemoryReader& memory, const Runtime& runtime);

/// The offsets of the references in such an object. Empty if `method_table` is none.
std::vector<uint32_t> static_slot_offsets(MemoryReader& memory, const Runtime& runtime, Address method_table);

}  // namespace heaproot
