// The names of an enum's values, from its assembly's metadata.
#pragma once

#include "dumpreader/clr/metadata.h"
#include "dumpreader/clr/value_type.h"

namespace heaproot {

/// Those that can be read, and no more than 65,536.
EnumConstants read_enum_constants(const Metadata& metadata, uint32_t type_row);

}  // namespace heaproot
