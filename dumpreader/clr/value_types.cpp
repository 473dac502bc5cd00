#include "dumpreader/clr/value_types.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr int kDeepestValue = 16;
constexpr size_t kMostAncestors = 64;

/// System.Int32 and its like have one field, which is of their own type.
bool is_primitive_struct(const ValueType& type) {
  return type.fields.size() == 1 && type.fields[0].type->kind == ValueType::Kind::Primitive &&
         (type.name == std::string("System.").append(type.fields[0].type->primitive) || type.name == "System.IntPtr" ||
          type.name == "System.UIntPtr");
}

}  // namespace

const ValueType& ValueTypes::plain(ElementType type) {
  const auto [known, fresh] = plain_.try_emplace(type);
  if (!fresh || type == ElementType::ValueType) return known->second;
  const bool is_pointer = type == ElementType::Pointer || type == ElementType::FunctionPointer;
  const std::string_view primitive = is_pointer ? "pointer" : primitive_name(type);
  return known->second = {.kind = primitive.empty() ? ValueType::Kind::Reference : ValueType::Kind::Primitive,
                          .name = std::string(primitive),
                          .primitive = primitive};
}

// NOLINTBEGIN(misc-no-recursion): kDeepestValue bounds it.
const ValueType& ValueTypes::cached(Address type, int depth) {
  if (depth > kDeepestValue) return plain(ElementType::ValueType);
  // It is unknown meanwhile, which ends a damaged struct that contains itself.
  const auto [known, fresh] = known_.try_emplace(type);
  ValueType& entry = known->second;
  if (const auto outline = fresh ? types_.outline(type) : std::nullopt) entry = describe(type, *outline, depth);
  return entry;
}

const ValueType& ValueTypes::type_of_field(Address owner, const DeclaredField& field, int depth) {
  const ValueType& declared = plain(field.element_type);
  if (declared.kind == ValueType::Kind::Reference) return declared;
  const Address handle = types_.value_type_of(owner, field);
  const auto type = types_.outline(handle);
  if (!type || !type->is_value_type) return declared;
  const bool is_number = declared.kind == ValueType::Kind::Primitive;
  if (is_number && types_.name_of(type->parent) != "System.Enum") return declared;
  const ValueType& found = cached(handle, depth + 1);
  return found.kind == ValueType::Kind::Unknown ? declared : found;
}

ValueType ValueTypes::describe(Address handle, const TypeOutline& type, int depth) {
  using enum ValueType::Kind;
  ValueType value{.kind = type.is_value_type ? Struct : Class, .name = printable(types_.source_name_of(handle))};
  if (type.component_size != 0) {
    value.kind = type.is_array ? Array : String;
    value.element_size = type.component_size;
    // The size counts a header that lies before the object, and for a string a terminator.
    value.first_element = type.base_size - pointer_size_ - (type.is_array ? 0 : value.element_size);
    const auto element = types_.outline(type.element);
    // From .NET 11 on, a delegate lists its handlers in structs that are nothing but a reference.
    value.element = element && element->is_value_type && value.name != "System.Delegate+Wrapper[]"
                        ? &cached(type.element, depth + 1)
                        : &plain(type.has_references ? ElementType::Class : ElementType::Pointer);
    if (type.is_array) return value;
  }
  Address owner = handle;
  for (std::optional<TypeOutline> outline = type; outline && value.base_types.size() < kMostAncestors;
       outline = types_.outline(owner)) {
    if (owner != handle) value.base_types.push_back(printable(types_.name_of(owner)));
    for (const DeclaredField& field : types_.declared_fields(owner))
      value.fields.push_back({printable(field.name), field.offset, &type_of_field(owner, field, depth), field.row});
    owner = outline->parent;
    if (owner == handle) break;
  }
  std::ranges::stable_sort(value.fields, {}, &ValueType::Field::offset);
  const bool is_enum = value.fields.size() == 1 && types_.name_of(type.parent) == "System.Enum";
  if (!is_enum && !is_primitive_struct(value)) return value;
  value.kind = is_enum ? Enum : Primitive;
  value.primitive = value.name.ends_with("IntPtr") && !is_enum ? "pointer" : value.fields[0].type->primitive;
  if (is_enum) value.constants = types_.constants_of(handle);
  return value;
}
// NOLINTEND(misc-no-recursion)

}  // namespace heaproot
