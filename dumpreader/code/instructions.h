// Decodes a method's IL, as far as it takes to follow where references go.
#pragma once

#include <optional>
#include <vector>

#include "dumpreader/clr/pe_image.h"

namespace heaproot {

/// What an instruction does with the references on the stack.
enum class IlEffect : uint8_t {
  /// Takes `pops` values and leaves `pushes` unknown ones.
  Other,
  /// A cast, a box or a load through an address: the value stays what it was.
  Keep,
  Duplicate,
  LoadNull,
  LoadArgument,
  LoadLocal,
  LoadLocalAddress,
  StoreLocal,
  LoadField,
  LoadFieldAddress,
  StoreField,
  LoadElement,
  StoreElement,
  StoreIndirect,
  LoadFunction,
  LoadToken,
  Call,
  CallIndirect,
  New,
  Return,
  Branch,
  /// These two do not go on to the next instruction.
  Jump,
  End,
};

struct IlInstruction {
  uint32_t offset = 0;
  IlEffect effect = IlEffect::Other;
  /// A call takes what its signature says instead.
  uint8_t pops = 0;
  uint8_t pushes = 0;
  /// A token, the index of a variable, or the offset of a branch's target.
  uint32_t operand = 0;
};

inline constexpr Bytes kLargestMethodBody = kMiB;

/// Those of the method whose body is at `rva`. Nothing if it is damaged or larger than `kLargestMethodBody`.
std::optional<std::vector<IlInstruction>> read_instructions(const ImageReader& image, uint32_t rva);
std::optional<std::vector<IlInstruction>> decode_instructions(ByteView code);

}  // namespace heaproot
