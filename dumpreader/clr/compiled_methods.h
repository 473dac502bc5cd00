// From an address in code that the JIT compiled to its method, by shape: the word before a method's first instruction
// points at its header, which leads to its MethodDesc and so to its type. Precompiled code has no such word.
#pragma once

#include <unordered_map>

#include "dumpreader/clr/managed_heap.h"

namespace heaproot {

struct CompiledMethod {
  /// The source name of its type, and its own name if that is known: "Shop.Poller.Run". Both are empty for generated
  /// code.
  std::string name;
  std::string assembly;
};

class CompiledMethods {
 public:
  /// `code` is where the runtime keeps code and its records of methods.
  CompiledMethods(ManagedHeap& heap, const RangeSet& code);

  /// Null if there is none, or its start is not in the dump.
  const CompiledMethod* at(Address address);

 private:
  std::optional<CompiledMethod> search_before(Address address);
  std::optional<CompiledMethod> describe(Address method_desc);

  ManagedHeap& heap_;
  const RangeSet& code_;
  RangeSet runnable_;
  std::unordered_map<Address, std::optional<CompiledMethod>> known_;
};

}  // namespace heaproot
