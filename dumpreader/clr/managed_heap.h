// The CLR in a target, ready to be read. This only wires the readers together. For one thread, but for `shapes`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "dumpreader/clr/fields.h"
#include "dumpreader/clr/gc_heap.h"
#include "dumpreader/clr/type_shapes.h"

namespace heaproot {

class ManagedHeap {
 public:
  /// `target` must outlive the result. `binaries` are folders in which to look for assemblies.
  static Result<std::unique_ptr<ManagedHeap>> open(const Target& target, std::vector<std::string> binaries,
                                                   const RuntimeLayout* given = nullptr);

  ManagedHeap(const Target& opened, Runtime found, GcHeap heap, std::vector<std::string> binaries);

  const RuntimeLayout& layout() const { return *runtime.layout; }

  /// What is known to be wrong with the dump before any object is read.
  Warnings warnings() const;

  const Target& target;
  const Runtime runtime;
  const GcHeap gc;
  MemoryReader memory;
  MethodTables types;
  Assemblies assemblies;
  TypeNames names;
  Fields fields;
  TypeShapes shapes;
};

}  // namespace heaproot
