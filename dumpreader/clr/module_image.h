// A native module as it was loaded. Most dumps leave out its code and constants, since its file has them.
#pragma once

#include "dumpreader/clr/binary_finder.h"
#include "dumpreader/clr/memory_reader.h"
#include "dumpreader/clr/pe_image.h"

namespace heaproot {

/// Reads `file` from `offset` on, through a small cache.
ImageReader read_through(File file, FileOffset offset);

/// Reads the file of that very build as though it were loaded, but without its relocations. Empty if none is found.
ImageReader open_module_file(const Target& target, const NativeModule& module, BinaryFinder& finder);

/// Reads the target's memory from `base`, and where that is missing, `file` if there is one.
ImageReader image_in_memory(MemoryReader& memory, Address base, ImageReader file = {});

}  // namespace heaproot
