// Linux core files, as createdump, gcore and the kernel write them.
#pragma once

#include "base/file.h"
#include "dumpreader/sources/target.h"

namespace heaproot {

/// A file that was cut short opens as long as its program headers are whole: see Target::missing_bytes.
Result<Target> open_elf_core(File file);

}  // namespace heaproot
