#include "dumpreader/clr/type_system.h"

#include <array>

namespace heaproot {

std::string_view primitive_name(ElementType type) {
  constexpr std::array<std::string_view, 12> kNames = {"Boolean", "Char",   "SByte", "Byte",   "Int16",  "UInt16",
                                                       "Int32",   "UInt32", "Int64", "UInt64", "Single", "Double"};
  if (type >= ElementType::Boolean && type <= ElementType::R8) {
    return kNames[static_cast<size_t>(type) - static_cast<size_t>(ElementType::Boolean)];
  }
  if (type == ElementType::NativeInt) return "IntPtr";
  return type == ElementType::NativeUInt ? "UIntPtr" : "";
}

}  // namespace heaproot
