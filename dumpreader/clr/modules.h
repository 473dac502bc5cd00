// The runtime's lists of modules, and of the types loaded from each.
#pragma once

#include <optional>
#include <vector>

#include "dumpreader/clr/layout.h"
#include "dumpreader/clr/memory_reader.h"

namespace heaproot {

/// The first `limit` modules in the order of loading. Nothing if `domain` has no readable list of assemblies.
std::optional<std::vector<Address>> read_modules(MemoryReader& memory, const RuntimeLayout& layout, Address domain,
                                                 size_t limit = SIZE_MAX);

/// The MethodTable loaded for a TypeDef row, or 0.
Address type_of_row(MemoryReader& memory, const RuntimeLayout& layout, Address module, uint32_t row);

/// Handles of the module's own types, and of the instantiations and arrays that it owns.
std::vector<Address> read_loaded_types(MemoryReader& memory, const RuntimeLayout& layout, Address module);

}  // namespace heaproot
