// From a managed heap to its ProcessDetails.
#pragma once

#include "dumpreader/clr/managed_heap.h"
#include "heapgraph/process_details.h"

namespace heaproot {

ProcessDetails read_process_details(ManagedHeap& heap, std::vector<AddressRange> unreadable);

}  // namespace heaproot
