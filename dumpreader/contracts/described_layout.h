// From a contract descriptor to the layout that the readers go by.
#pragma once

#include "dumpreader/clr/runtime.h"
#include "dumpreader/contracts/descriptor.h"

namespace heaproot {

/// Whether it is one of those that are enough without a table.
inline bool describes_whole_runtime(const ContractDescriptor& descriptor) {
  return descriptor.parts.contains("GC") || descriptor.contracts.contains("GC");
}

/// For such a one. Fails with `UnsupportedRuntime`, and names the contract or the member that is in the way.
Result<RuntimeLayout> layout_from(const ContractDescriptor& descriptor, Os os, Arch arch);

/// Sets those keys of `table` that `descriptor` has, and says which were different.
DescriptorAgreement amend_layout(RuntimeLayout& table, const ContractDescriptor& descriptor);

}  // namespace heaproot
