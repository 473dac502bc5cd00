// Hot reload adds types and members to a copy of an assembly's metadata, which only the runtime's memory has.
#pragma once

#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/metadata.h"

namespace heaproot {

/// `assembly` is the runtime's PEAssembly, and `original` the metadata of its file. Nothing unless types, fields or
/// methods were added, or in a 32-bit process.
std::optional<Metadata> read_updated_metadata(MemoryReader& memory, Address assembly, const Metadata& original);

}  // namespace heaproot
