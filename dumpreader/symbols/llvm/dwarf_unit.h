#pragma once

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>

#include "dumpreader/symbols/unit_types.h"

namespace heaproot {

/// Those at the top level. `base` is the address that the linker gave the module's first byte.
std::vector<UnitType> read_unit_types(llvm::DWARFUnit& unit, Address base);

}  // namespace heaproot
