// Tells which runtime a target has, and opens it.
#pragma once

#include "dumpreader/clr/managed_heap.h"

namespace heaproot {

/// It has no `modules` and `threads` yet, whose lists cannot be read from a process that is running. `binaries` are
/// folders in which to look for the target's files, and a `given` table is the only one tried.
/// Fails with `NoClr`, `NoHeap`, `Truncated` or `UnsupportedRuntime`.
Result<Runtime> locate_runtime(const Target& target, MemoryReader& memory,
                               const std::vector<std::string>& binaries = {}, const RuntimeLayout* given = nullptr);

/// Reads the modules and threads anew. False if either list is not whole.
bool refresh_lists(MemoryReader& memory, Runtime& runtime);

/// Both of those.
Result<Runtime> find_runtime(const Target& target, MemoryReader& memory, const std::vector<std::string>& binaries = {},
                             const RuntimeLayout* given = nullptr);

/// Reads nothing yet. `target` must outlive the result.
std::unique_ptr<ManagedHeap> make_managed_heap(const Target& target, Runtime runtime, GcHeap gc,
                                               std::vector<std::string> binaries);

/// All of the above. A dump that is cut off gives what can be salvaged.
Result<std::unique_ptr<ManagedHeap>> open_managed_heap(const Target& target, std::vector<std::string> binaries,
                                                       const RuntimeLayout* given = nullptr);

}  // namespace heaproot
