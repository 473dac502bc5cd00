// What a dump tells of a process beyond its graph. Snapshots do not keep it.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "base/units.h"

namespace heaproot {

struct HeapPart {
  AddressRange range;
  /// "gen0", "gen1", "gen2", "large", "pinned", "frozen"; or "small" where the generation is unknown.
  std::string_view generation;
};

struct ProcessDetails {
  /// Where objects lie. Sorted and disjoint.
  std::vector<HeapPart> heap;
  /// Those parts of it that could not be walked. Sorted.
  std::vector<AddressRange> unreadable;
  /// All that the GC has committed for objects, in use or not.
  std::vector<AddressRange> committed;
  /// Of the threads that the runtime knows, by OS id.
  std::map<uint32_t, AddressRange> stacks;
  /// By OS id: the objects of the strong handles in the runtime's record of a thread. Its last exception is one.
  std::multimap<uint32_t, Address> thread_objects;
  /// The slot of each dependent handle, and the object that it keeps alive. Sorted.
  std::vector<std::pair<Address, Address>> dependents;
};

}  // namespace heaproot
