// The compiler records in an assembly where it wrote the PDB. Two such paths tell whether both were built from one
// tree.
#pragma once

#include <cstdint>
#include <string_view>

namespace heaproot {

enum class SourceRoots : uint8_t {
  Same,
  Different,
  /// A path has no folder, or they share only a root that many builds use, such as /_/ or /src/.
  Unknown,
};

SourceRoots compare_source_roots(std::string_view left_pdb, std::string_view right_pdb);

}  // namespace heaproot
