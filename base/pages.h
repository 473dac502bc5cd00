// What BulkArray needs from the OS. Implemented once per host OS.
#pragma once

#include "base/bulk_array.h"

namespace heaproot {

/// Zeroed, or null.
void* map_memory(size_t bytes, PageUse use);
/// The same in a temporary file, which is given its room on disk at once and is gone when it is unmapped.
void* map_temporary_file(size_t bytes, PageUse use);
void unmap_pages(void* pages, size_t bytes, bool of_file);

/// Takes the pages of a mapped file out of this process's resident set. Their content stays.
void release_file_pages(void* pages, size_t bytes);

struct ResidentMemory {
  Bytes all = 0;
  /// Without the pages of files.
  Bytes own = 0;
};
ResidentMemory resident_memory();

}  // namespace heaproot
