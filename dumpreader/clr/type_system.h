// What a runtime can tell of its types. A type is known by a handle, which for one that has objects is the word that
// they start with. CoreCLR answers from its own records and from metadata, and NativeAOT from the program's symbols.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "dumpreader/clr/value_type.h"

namespace heaproot {

/// CorElementType, as far as heaproot needs it.
enum class ElementType : uint8_t {
  Boolean = 2,
  Char,
  I1,
  U1,
  I2,
  U2,
  I4,
  U4,
  I8,
  U8,
  R4,
  R8,
  String,
  Pointer,
  ByRef,
  ValueType,
  Class,
  TypeVariable,
  Array,
  GenericInstance,
  NativeInt = 0x18,
  NativeUInt,
  FunctionPointer = 0x1B,
  Object,
  Vector,
  RequiredModifier = 0x1F,
  OptionalModifier,
};

/// "Int32" and the like. Empty for other types.
std::string_view primitive_name(ElementType type);

/// What can be told of a type without any name.
struct TypeOutline {
  Address parent = 0;
  /// Of an array.
  Address element = 0;
  uint32_t base_size = 0;
  /// Not 0 for an array or a string.
  uint32_t component_size = 0;
  bool is_array = false;
  bool is_value_type = false;
  bool has_references = false;
};

/// An instance field, as its own type declares it.
struct DeclaredField {
  /// As in metadata, or a number if that is missing.
  std::string name;
  /// From the first field of the object or struct.
  uint32_t offset = 0;
  /// That of its number, if it is an enum.
  ElementType element_type{};
  bool is_readonly = false;
  /// Rises in the order of the source.
  uint32_t row = 0;
};

struct DefiningAssembly {
  /// Empty if unknown.
  std::string name;
  /// Made with Reflection.Emit.
  bool is_emitted = false;
};

/// For one thread.
class TypeSystem {
 public:
  TypeSystem() = default;
  TypeSystem(const TypeSystem&) = delete;
  TypeSystem& operator=(const TypeSystem&) = delete;
  virtual ~TypeSystem() = default;

  /// Nothing unless `type` is one, which a stray word never is.
  virtual std::optional<TypeOutline> outline(Address type) = 0;

  /// As ClrMD spells it: `System.Collections.Generic.Dictionary<System.Int32, Shop.Order>+Entry[]`.
  virtual const std::string& name_of(Address type) = 0;
  /// The same, but with classes that the compiler made named after their source, which stays the same from build to
  /// build: "closure in Shop.Cart.Add", "async Shop.Cart.SaveAsync".
  virtual std::string source_name_of(Address type) = 0;
  /// Not for an array.
  virtual DefiningAssembly assembly_of(Address type) = 0;
  /// That of a generic type's last argument, which in the box of an async method is the method's own state.
  virtual std::string assembly_of_last_argument(Address type) = 0;

  virtual std::vector<DeclaredField> declared_fields(Address type) = 0;
  /// The type of a field that is a struct or an enum. 0 if it is unknown.
  virtual Address value_type_of(Address owner, const DeclaredField& field) = 0;
  virtual EnumConstants constants_of(Address enum_type) = 0;
};

}  // namespace heaproot
