// The types that hold one number or flag, by the names that `ValueField::type` gives them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heaproot {

struct Primitive {
  enum class Kind : uint8_t { Flag, Signed, Unsigned, Real, Pointer };

  std::string_view name;
  Kind kind;
  /// In bytes. 0 for a pointer, whose size is the process's.
  uint8_t size;
};

inline constexpr auto kPrimitives = std::to_array<Primitive>({
    {"Boolean", Primitive::Kind::Flag, 1},
    {"SByte", Primitive::Kind::Signed, 1},
    {"Int16", Primitive::Kind::Signed, 2},
    {"Int32", Primitive::Kind::Signed, 4},
    {"Int64", Primitive::Kind::Signed, 8},
    {"Byte", Primitive::Kind::Unsigned, 1},
    {"Char", Primitive::Kind::Unsigned, 2},
    {"UInt16", Primitive::Kind::Unsigned, 2},
    {"UInt32", Primitive::Kind::Unsigned, 4},
    {"UInt64", Primitive::Kind::Unsigned, 8},
    {"Single", Primitive::Kind::Real, 4},
    {"Double", Primitive::Kind::Real, 8},
    {"IntPtr", Primitive::Kind::Pointer, 0},
    {"UIntPtr", Primitive::Kind::Pointer, 0},
    {"pointer", Primitive::Kind::Pointer, 0},
});

}  // namespace heaproot
