// From an address to the code that lies there, and from there to the frame of its caller. For one thread.
#pragma once

#include <unordered_map>

#include "dumpreader/clr/core_clr_heap.h"
#include "dumpreader/code/assembly_file.h"
#include "dumpreader/stacks/jit_code.h"
#include "dumpreader/stacks/precompiled_code.h"

namespace heaproot {

class CodeMap {
 public:
  explicit CodeMap(CoreClrHeap& heap);

  bool was_found() const { return jit_.was_found(); }
  /// Null unless it is in a managed method whose records can be read.
  const ManagedCode* managed_at(Address address);
  /// Whether it is where managed code is kept, even if its records are missing.
  bool is_managed(Address address) { return jit_.contains(address) || precompiled_.contains(address); }
  /// Whether it is in a library or a program that is no assembly.
  bool is_native(Address address);

  /// Nothing unless the caller's frame lies further out on the stack.
  std::optional<Unwound> unwind(const ManagedCode& code, const FrameRegisters& registers);
  /// On arm64, a native frame tells only the least that its caller's stack pointer can be. This finds the real one.
  FrameRegisters with_stack_pointer(const ManagedCode& code, FrameRegisters registers);
  /// For the runtime's own helpers, which on Linux all keep a frame pointer. Windows has tables for all its code.
  std::optional<Unwound> unwind_native(const FrameRegisters& registers);

  /// Null if this machine has no file of that build.
  AssemblyFile* file_of(Address module);

 private:
  const FunctionTable* functions_of(const NativeModule& module);

  CoreClrHeap& heap_;
  JitCode jit_;
  PrecompiledCode precompiled_;
  std::unordered_map<Address, std::optional<ManagedCode>> known_;
  std::unordered_map<Address, std::optional<AssemblyFile>> files_;
  std::unordered_map<Address, std::optional<FunctionTable>> native_functions_;
  RangeSet images_;
};

}  // namespace heaproot
