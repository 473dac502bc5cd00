#include "dumpreader/aot/method_table.h"

#include <array>

namespace heaproot {
namespace {

constexpr uint32_t kHasComponents = 0x8000'0000;
constexpr uint32_t kIsDynamic = 0x0008'0000;
constexpr uint32_t kKindMask = 0x0003'0000;
constexpr uint32_t kGenericDefinitionKind = 0x0003'0000;
constexpr uint32_t kLargestAotBaseSize = 1U << 28;

/// By the runtime's own EETypeElementType. The types that hold statics have 0.
constexpr auto kAotElementTypes = [] {
  using enum ElementType;
  return std::to_array<ElementType>({Class, ValueType, Boolean,   Char,      I1,        U1,        I2,
                                     U2,    I4,        U4,        I8,        U8,        NativeInt, NativeUInt,
                                     R4,    R8,        ValueType, ValueType, ValueType, ValueType, Class,
                                     Class, Class,     Array,     Vector,    Pointer,   Pointer,   Pointer});
}();

}  // namespace

std::optional<AotMethodTable> read_aot_method_table(MemoryReader& memory, const Runtime& runtime, Address address) {
  using enum ElementType;
  const auto flags = address % 8 == 0 ? memory.u32(address) : std::nullopt;
  const auto base_size = memory.u32(address, 4);
  const MaybeAddress related = memory.pointer(address, 8);
  if (!flags || !base_size || !related || *base_size > kLargestAotBaseSize || *related % 8 != 0) return std::nullopt;
  const size_t element_type = *flags >> 26 & 31;
  AotMethodTable type{.is_generic_definition = (*flags & kKindMask) == kGenericDefinitionKind,
                      .is_dynamic = (*flags & kIsDynamic) != 0};
  // Those that the compiler made are among the program's variables, since they have pointers.
  if (element_type >= kAotElementTypes.size() || type.is_dynamic == runtime.variables.contains(address))
    return std::nullopt;
  if (*related != 0 ? !memory.u32(related) : type.is_dynamic && kAotElementTypes[element_type] != Class)
    return std::nullopt;

  type.element_type = kAotElementTypes[element_type];
  const bool is_array = type.element_type == Array || type.element_type == Vector;
  const bool has_element = is_array || type.element_type == Pointer;
  // .NET 9 moved the flag to where CoreCLR has it.
  const uint32_t has_references = runtime.layout->major >= 9 ? 0x0100'0000 : 0x0020'0000;
  type.outline = {.parent = has_element ? 0 : *related,
                  .element = has_element ? *related : 0,
                  .base_size = *base_size,
                  .component_size = (*flags & kHasComponents) != 0 ? *flags & 0xFFFF : 0,
                  .is_array = is_array,
                  .is_value_type = !has_element && type.element_type != Class,
                  .has_references = (*flags & has_references) != 0};
  const Bytes slots = Bytes{memory.u16(address, 16).value_or(0)} + memory.u16(address, 18).value_or(0);
  type.optional_members = address + 24 + 8 * slots;
  return type;
}

}  // namespace heaproot
