// Where an assembly was loaded from, on the target's machine, and which build it is.
#pragma once

#include <string>

#include "base/units.h"

namespace heaproot {

struct AssemblyLocation {
  /// Empty if it was emitted or loaded from bytes.
  std::string path;
  /// Not 0 in a single-file bundle.
  FileOffset offset_in_file = 0;
  /// Its MVID in hexadecimal digits. Empty if unknown.
  std::string build_id;

  bool operator==(const AssemblyLocation&) const = default;
};

}  // namespace heaproot
