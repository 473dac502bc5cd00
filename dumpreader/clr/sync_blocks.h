// The runtime's records for objects that need more than their header has room for: a lock that is waited for, say, or a
// wrapper for COM.
#pragma once

#include "dumpreader/clr/runtime.h"

namespace heaproot {

/// In an object's header. If it is clear, the header is a thin lock.
inline constexpr uint32_t kIsHashOrSyncIndex = 0x08000000;

class SyncBlocks {
 public:
  SyncBlocks(MemoryReader& memory, const Runtime& runtime)
      : memory_(memory), runtime_(runtime), table_(memory.pointer(runtime.sync_table).value_or(0)) {}

  uint32_t header_of(Address object) { return memory_.u32(object, -4).value_or(0); }
  std::optional<uint32_t> index_of(Address object);
  MaybeAddress block_of(Address object);
  /// From .NET 11 on, a monitor that has been waited for is a System.Threading.Lock. 0 if the object has none.
  Address lock_object_of(Address object);

 private:
  MemoryReader& memory_;
  const Runtime& runtime_;
  Address table_;
  int searches_ = 0;
};

}  // namespace heaproot
