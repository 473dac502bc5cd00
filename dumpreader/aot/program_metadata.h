// The metadata that a NativeAOT program keeps for reflection. It has the true names of assemblies, namespaces and most
// types, which the symbols have only with every dot and bracket turned into an underscore.
#pragma once

#include "base/units.h"
#include "dumpreader/clr/type_spelling.h"

namespace heaproot {

inline constexpr Bytes kLargestProgramMetadata = 256 * kMiB;
/// Of namespaces and types together.
inline constexpr size_t kMostProgramNames = 1'000'000;

struct ProgramAssembly {
  std::string name;
  /// "8.0.1.0".
  std::string version;
  std::string public_key;
  /// With their dots. The global one is empty.
  std::vector<std::string> namespaces;
  std::vector<NestedNames> types;
};

/// Those that can be read. Nothing unless `bytes` have the signature.
std::optional<std::vector<ProgramAssembly>> parse_program_metadata(ByteView bytes);

}  // namespace heaproot
