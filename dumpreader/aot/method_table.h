// NativeAOT's record of a type. It has sizes and relatives, and nothing that leads to a name or a field.
#pragma once

#include "dumpreader/clr/runtime.h"
#include "dumpreader/clr/type_system.h"

namespace heaproot {

struct AotMethodTable {
  TypeOutline outline;
  /// Of a primitive, and of an enum's number. Otherwise `ValueType`, `Class`, `Vector`, `Array` or `Pointer`.
  ElementType element_type{};
  bool is_generic_definition = false;
  /// Made while the program ran, so that no symbol names it.
  bool is_dynamic = false;
  /// Where its vtable and its list of interfaces end.
  Address optional_members = 0;
};

/// Nothing unless `address` has the shape of one.
std::optional<AotMethodTable> read_aot_method_table(MemoryReader& memory, const Runtime& runtime, Address address);

}  // namespace heaproot
