// How the bytes of an object or a field are to be read: as a number, an enum, a struct or a reference.
#pragma once

#include "dumpreader/clr/enum_constants.h"
#include "dumpreader/clr/fields.h"

namespace heaproot {

/// It never changes once it is handed out, so any thread may read it.
struct ValueType {
  /// An object is of any kind but `Reference`, and a field or an element of any but the last three.
  enum class Kind : uint8_t { Unknown, Reference, Primitive, Enum, Struct, Class, Array, String };

  struct Field {
    /// As in metadata.
    std::string name;
    /// From the first field.
    uint32_t offset = 0;
    const ValueType* type = nullptr;
    /// Of its metadata, which is in the order of the source.
    uint32_t row = 0;
  };

  Kind kind = Kind::Unknown;
  /// As `TypeNames::source_name` spells it.
  std::string name;
  /// From the nearest.
  std::vector<std::string> base_types;
  /// Of a primitive, and of an enum's number: "Int32" and the like, or "pointer".
  std::string_view primitive;
  /// Inherited ones too, by offset.
  std::vector<Field> fields;
  EnumConstants constants;

  /// Of an array.
  const ValueType* element = nullptr;
  /// Of an array or a string: from the object's start to its first element, and from there to the next.
  uint32_t first_element = 0;
  uint32_t element_size = 0;
};

/// For one thread.
class ValueTypes {
 public:
  ValueTypes(const MethodTables& types, TypeNames& names, Fields& fields)
      : types_(types), names_(names), fields_(fields) {}

  /// Lasts as long as this does. It is `Unknown` unless `method_table` is a type.
  const ValueType& of(Address method_table) { return cached(method_table, 0); }

 private:
  const ValueType& cached(Address method_table, int depth);
  ValueType describe(const MethodTable& type, int depth);
  const ValueType& type_of_field(const MethodTable& owner, const FieldDesc& field, int depth);
  const ValueType& plain(ElementType type);

  const MethodTables& types_;
  TypeNames& names_;
  Fields& fields_;
  std::unordered_map<Address, ValueType> known_;
  std::unordered_map<ElementType, ValueType> plain_;
};

}  // namespace heaproot
