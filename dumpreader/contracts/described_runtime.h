// Finds a CoreCLR that describes itself, with no table and no search.
#pragma once

#include "dumpreader/clr/runtime.h"
#include "dumpreader/contracts/descriptor.h"

namespace heaproot {

/// It has no `modules` and `threads` yet. `host` is the module in which `descriptor` was found.
Result<Runtime> locate_by_descriptor(const Target& target, MemoryReader& memory, const NativeModule& host,
                                     const ContractDescriptor& descriptor);

}  // namespace heaproot
