// The names of an enum's values, from its assembly's metadata.
#pragma once

#include "dumpreader/clr/metadata.h"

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

/// Those that can be read, and no more than 65,536.
EnumConstants read_enum_constants(const Metadata& metadata, uint32_t type_row);

}  // namespace heaproot
