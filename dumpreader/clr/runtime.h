// A .NET runtime that has been found in a target, and what it takes to look for one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dumpreader/clr/code_layout.h"
#include "dumpreader/clr/gc_variables.h"
#include "dumpreader/clr/threads.h"

namespace heaproot {

enum class LayoutSource : uint8_t {
  BuiltIn,
  /// A built-in table, with the offsets of the descriptor where those differ.
  Amended,
  File,
  Descriptor,
};

/// How a table compares with what the runtime's contract descriptor says of the same keys.
struct DescriptorAgreement {
  size_t compared = 0;
  std::vector<std::string_view> differing;
};

struct Runtime {
  std::shared_ptr<const RuntimeLayout> layout;
  LayoutSource source = LayoutSource::BuiltIn;
  /// Absent unless the layout is a table's, and the descriptor was at hand.
  std::optional<DescriptorAgreement> agreement;
  /// Then its layout tells only of objects, the GC and threads, and its one module is the program's header.
  bool is_native_aot = false;
  MaybeCodeLayout code;
  /// The CoreCLR library, or the executable that has the runtime in it.
  std::string module_path;
  /// "8.0.15", where the runtime or its folder tells.
  std::string version;
  /// Its data section.
  AddressRange variables;
  /// Absent if the dump has lost them.
  std::optional<GcVariables> gc;
  Address free_type = 0;
  Address string_type = 0;
  Address core_library = 0;
  Address app_domain = 0;
  Address thread_store = 0;
  /// The variable that points at the table of sync blocks, or 0 if that must be found by its shape.
  Address sync_table = 0;
  /// Only without `gc`: what may be the first segments of handle tables.
  std::vector<Address> handle_segments;
  std::vector<Address> modules;
  std::vector<ManagedThread> threads;
  /// Allocation contexts that belong to no thread. Those outside the heap mean nothing.
  std::vector<AddressRange> shared_contexts;
};

/// Null if the target has not loaded CoreCLR as a library of its own.
const NativeModule* runtime_library(const Target& target);
/// That library, or else the executable. Null if the target has neither.
const NativeModule* runtime_host(const Target& target);

/// Where a module keeps its global variables, as far as can be told. Never empty.
std::vector<AddressRange> variables_of(const Target& target, MemoryReader& memory, const NativeModule& module);

/// The addresses of `text` in what was captured of `ranges`, of which it reads at most 64 MiB.
std::vector<Address> find_text(const AddressSpace& memory, const std::vector<AddressRange>& ranges,
                               std::string_view text);

/// Reads CoreCLR's modules and threads anew. False if either list is not whole.
bool refresh_core_clr_lists(MemoryReader& memory, Runtime& runtime);

/// The version of the shared runtime that the target loaded, from its folder's name. Empty if there is none.
std::string shared_runtime_version(const Target& target);

/// 8 for "8.0.15"; 0 if `version` does not start with a number.
int major_version(std::string_view version);

/// For a runtime that cannot be read. `what` is the subject of a sentence.
tl::unexpected<Error> unsupported_runtime(const std::string& what);

/// For a heap that cannot be reached because `what` is not in the dump: `Truncated` or `NoHeap`.
tl::unexpected<Error> heap_not_captured(const Target& target, const std::string& what);

/// For a dump that has the GC's variables, but not the records of types that objects start with.
tl::unexpected<Error> types_not_captured(const Target& target);

}  // namespace heaproot
