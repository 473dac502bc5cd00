// The instance fields of a type, by name, with the fields of embedded structs spread out.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "dumpreader/clr/type_system.h"

namespace heaproot {

struct InstanceField {
  /// As in metadata, and dotted inside a struct: "_pair.key".
  std::string path;
  /// For each name in `path`: the type that declares it, and where in `path` it starts.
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
  explicit Fields(TypeSystem& types) : types_(types) {}

  /// Inherited ones too, by offset.
  const std::vector<InstanceField>& of(Address type) { return cached(type, 0); }

  const InstanceField* find(Address type, std::string_view path);

 private:
  const std::vector<InstanceField>& cached(Address type, int depth);
  void add_declared(Address type, int depth, std::vector<InstanceField>& fields);

  TypeSystem& types_;
  std::unordered_map<Address, std::vector<InstanceField>> fields_;
};

}  // namespace heaproot
