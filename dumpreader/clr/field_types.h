// A FieldDesc says that a field is a struct, but not which. Its signature does, in terms of metadata; the matching
// MethodTable is found by a "layout key": the struct's name and its arguments, with every reference type written
// alike, since instantiations that differ only in those share a layout.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dumpreader/clr/type_names.h"

namespace heaproot {

class FieldTypes {
 public:
  FieldTypes(const MethodTables& types, TypeNames& names, const std::vector<Address>& modules)
      : types_(types), names_(names), modules_(modules) {}

  /// The type of a field that is a struct or an enum, or 0.
  Address of(const MethodTable& owner, uint32_t field_row);

 private:
  std::string layout_key(Address handle, int depth);
  std::string layout_key(Cursor& signature, const Metadata& metadata, const std::vector<Address>& arguments, int depth);

  const MethodTables& types_;
  TypeNames& names_;
  const std::vector<Address>& modules_;
  /// Every loaded struct, by layout key. Filled on first use.
  std::unordered_multimap<std::string, Address> structs_;
};

}  // namespace heaproot
