// The instance fields of a type, by name, with the fields of embedded structs spread out.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dumpreader/clr/type_names.h"

namespace heaproot {

struct InstanceField {
  /// As in metadata, and dotted inside a struct: "_pair.key".
  std::string path;
  /// For each name in `path`: the MethodTable that declares it, and where in `path` it starts.
  std::vector<std::pair<Address, size_t>> declarations;
  /// From the first field of the object or struct.
  uint32_t offset = 0;
  /// `ValueType` only for a struct whose own fields are unknown.
  ElementType element_type{};
  /// Of the first name in `path`. A readonly field of a struct still changes when the whole struct is replaced.
  bool is_readonly = false;
};

class Fields {
 public:
  Fields(const MethodTables& types, TypeNames& names, Assemblies& assemblies, const std::vector<Address>& modules)
      : types_(types), names_(names), assemblies_(assemblies), modules_(modules) {}

  /// Inherited ones too, by offset.
  const std::vector<InstanceField>& of(Address method_table) { return cached(method_table, 0); }

  const InstanceField* find(Address method_table, std::string_view path);

  /// The name of a field that `type` declares, or its token.
  std::string name_of(const MethodTable& type, const FieldDesc& field);
  bool is_readonly(const MethodTable& type, const FieldDesc& field);
  /// The type of a field that is a struct or an enum, or 0.
  Address struct_type_of(const MethodTable& owner, const FieldDesc& field);

 private:
  const std::vector<InstanceField>& cached(Address method_table, int depth);
  void add_declared(const MethodTable& type, int depth, std::vector<InstanceField>& fields);
  std::string layout_key(Address handle, int depth);
  std::string layout_key(Cursor& signature, const Metadata& metadata, const std::vector<Address>& arguments, int depth);

  const MethodTables& types_;
  TypeNames& names_;
  Assemblies& assemblies_;
  const std::vector<Address>& modules_;
  std::unordered_map<Address, std::vector<InstanceField>> fields_;
  /// Every loaded struct, by layout key. Filled on first use.
  std::unordered_multimap<std::string, Address> structs_;
};

}  // namespace heaproot
