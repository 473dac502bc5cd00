// From a contract descriptor to what stacks and locks need.
#pragma once

#include "dumpreader/clr/code_layout.h"
#include "dumpreader/contracts/descriptor.h"

namespace heaproot {

MaybeCodeLayout code_layout_from(const ContractDescriptor& descriptor, const RuntimeLayout& layout);

}  // namespace heaproot
