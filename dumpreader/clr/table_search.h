// Finds CoreCLR in a target and decides which layout table describes it.
//
// The runtime's globals are recognised by their shape among the words of its writable data. That needs no symbol
// table, which kernel cores lack, and no index into one, which moves between patches. A table is accepted only when
// every structure that it locates points back at the others.
#pragma once

#include "dumpreader/clr/runtime.h"

namespace heaproot {

/// It has no `modules` and `threads` yet. Fails with `NoClr`, `NoHeap`, `Truncated` or `UnsupportedRuntime`.
/// A `given` table is the only one tried.
Result<Runtime> locate_by_tables(const Target& target, MemoryReader& memory, const RuntimeLayout* given);

/// Validates `layout` against `candidates` for the values of the globals, and needs no variable of the GC.
std::optional<Runtime> recognise_without_gc(MemoryReader& memory, const RuntimeLayout& layout,
                                            const std::vector<Address>& candidates);

/// For a table from a file under which the runtime was not found. `major` is the process's, or 0 if unknown.
tl::unexpected<Error> layout_does_not_fit(const Target& target, const RuntimeLayout& layout, int major);

}  // namespace heaproot
