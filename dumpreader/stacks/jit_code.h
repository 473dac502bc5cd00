// The heaps in which the JIT puts code. Each has a nibble map, which leads from an address to the start of its method,
// and the word before that start points at the method's header.
#pragma once

#include <map>

#include "dumpreader/clr/runtime.h"
#include "dumpreader/stacks/managed_code.h"

namespace heaproot {

class JitCode {
 public:
  /// Unless the runtime says where the list of heaps is, it is found by its shape, through the runtime's variables.
  JitCode(const Target& target, MemoryReader& memory, const Runtime& runtime);

  bool was_found() const { return !heaps_.empty(); }
  bool contains(Address address) const { return heap_at(address) != nullptr; }
  /// Nothing in a stub, or if the dump lacks the method's records.
  std::optional<ManagedCode> find(Address address) const;

 private:
  struct CodeHeap {
    AddressRange code;
    Address map_base = 0;
    Address map = 0;
  };

  void add_list(Address first);
  bool is_runtime_object(Address address) const;
  std::optional<CodeHeap> read_heap(Address record) const;
  const CodeHeap* heap_at(Address address) const;
  MaybeAddress method_start(const CodeHeap& heap, Address address) const;

  MemoryReader& memory_;
  const Runtime& runtime_;
  AddressRange runtime_image_;
  /// By their ends.
  std::map<Address, CodeHeap> heaps_;
};

}  // namespace heaproot
