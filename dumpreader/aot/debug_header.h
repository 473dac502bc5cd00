// Finds the NativeAOT runtime, which is linked into the program. Its DotNetRuntimeDebugHeader lists the addresses of a
// few variables and the offsets of a few members, each with its name.
#pragma once

#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/runtime.h"

namespace heaproot {

/// Nothing unless the variables of `program` have one.
MaybeAddress find_debug_header(const Target& target, MemoryReader& memory, const NativeModule& program);

/// It has no `threads` yet. Fails with `NoHeap`, `Truncated` or `UnsupportedRuntime`.
Result<Runtime> locate_native_aot(const Target& target, MemoryReader& memory, const NativeModule& program,
                                  Address header, BinaryFinder& finder);

/// False if the list is not whole.
bool refresh_native_aot_threads(MemoryReader& memory, Runtime& runtime);

/// What the compiler lists in the program's ReadyToRun header.
enum class ProgramSection : uint16_t { Statics = 201, Metadata = 313 };

/// Empty if it has none.
AddressRange find_section(MemoryReader& memory, const Runtime& runtime, ProgramSection section);

}  // namespace heaproot
