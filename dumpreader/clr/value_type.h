// How the bytes of an object or a field are to be read: as a number, an enum, a struct or a reference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heaproot {

struct EnumConstants {
  struct Constant {
    std::string name;
    /// As wide as the enum's number, and never extended by its sign.
    uint64_t bits = 0;
  };

  /// In the order of the source.
  std::vector<Constant> named;
  /// Whether it is marked [Flags].
  bool are_flags = false;
};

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
  /// As `TypeSystem::source_name_of` spells it.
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

}  // namespace heaproot
