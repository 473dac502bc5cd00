// Finds the CLR in a target and decides which layout table describes it.
//
// The runtime's globals are recognised by their shape among the words of its writable data. That needs no symbol
// table, which kernel cores lack, and no index into one, which moves between patches. A table is accepted only when
// every structure that it locates points back at the others.
#pragma once

#include <string>
#include <vector>

#include "dumpreader/clr/threads.h"

namespace heaproot {

struct Runtime {
  const RuntimeLayout* layout = nullptr;
  /// The CoreCLR library, or a single-file app's executable.
  std::string module_path;
  /// "8.0.15", where the runtime's folder tells.
  std::string version;
  /// Its data section.
  AddressRange variables;
  Address gc_variables = 0;
  Address free_type = 0;
  Address string_type = 0;
  Address core_library = 0;
  Address app_domain = 0;
  Address thread_store = 0;
  /// A 32-bit counter that is not 0 while a blocking collection runs.
  Address collecting_flag = 0;
  /// Only without `gc_variables`: what may be the first segments of handle tables.
  std::vector<Address> handle_segments;
  std::vector<Address> modules;
  std::vector<ManagedThread> threads;
  /// Allocation contexts that belong to no thread. Those outside the heap mean nothing.
  std::vector<AddressRange> shared_contexts;
};

/// Fails with `NoClr`, `NoHeap`, `Truncated` or `UnsupportedRuntime`. A `given` table is the only one tried.
Result<Runtime> find_runtime(const Target& target, MemoryReader& memory, const RuntimeLayout* given = nullptr);
/// The same without `modules` and `threads`, whose lists cannot be read from a process that is running.
Result<Runtime> locate_runtime(const Target& target, MemoryReader& memory, const RuntimeLayout* given = nullptr);

/// Validates `layout` against `candidates` for the values of the globals, as `locate_runtime` does, but needs no
/// variable of the GC.
std::optional<Runtime> recognise_without_gc(MemoryReader& memory, const RuntimeLayout& layout,
                                            const std::vector<Address>& candidates);

/// Reads the modules and threads anew. False if either list is not whole.
bool refresh_lists(MemoryReader& memory, Runtime& runtime);

/// The version of the shared runtime that the target loaded, from its folder's name. Empty if there is none.
std::string shared_runtime_version(const Target& target);

/// 8 for "8.0.15"; 0 if `version` does not start with a number.
int major_version(std::string_view version);

/// For a runtime that no table fits. `what` is the subject of a sentence.
tl::unexpected<Error> unsupported_runtime(const std::string& what);

/// For a heap that cannot be reached because `what` is not in the dump: `Truncated` or `NoHeap`.
tl::unexpected<Error> heap_not_captured(const Target& target, const std::string& what);

}  // namespace heaproot
