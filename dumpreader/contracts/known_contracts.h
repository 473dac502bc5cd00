// Which contracts heaproot follows, in which versions, and which it knows that it can do without.
#pragma once

#include "dumpreader/contracts/descriptor.h"

namespace heaproot {

enum class ContractUse : uint8_t { Heap, Stacks };

/// Names those that stand in the way of that use: "Thread c2", "Loader (missing)". A contract that heaproot has never
/// heard of stands in the way of the heap, since it may bring a new kind of root.
std::vector<std::string> unknown_contracts(const ContractDescriptor& descriptor, ContractUse use);

}  // namespace heaproot
