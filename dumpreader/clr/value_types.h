// Works out the ValueType of each type, with those of its fields.
#pragma once

#include <unordered_map>

#include "dumpreader/clr/type_system.h"

namespace heaproot {

/// For one thread.
class ValueTypes {
 public:
  ValueTypes(TypeSystem& types, unsigned pointer_size) : types_(types), pointer_size_(pointer_size) {}

  /// Lasts as long as this does. It is `Unknown` unless `type` is one.
  const ValueType& of(Address type) { return cached(type, 0); }

 private:
  const ValueType& cached(Address type, int depth);
  ValueType describe(Address handle, const TypeOutline& type, int depth);
  const ValueType& type_of_field(Address owner, const DeclaredField& field, int depth);
  const ValueType& plain(ElementType type);

  TypeSystem& types_;
  unsigned pointer_size_;
  std::unordered_map<Address, ValueType> known_;
  std::unordered_map<ElementType, ValueType> plain_;
};

}  // namespace heaproot
