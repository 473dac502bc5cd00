// The payloads that the analyses read, decoded without a schema because there are millions of some.
#pragma once

#include <optional>

#include "traces/event.h"

namespace heaproot::traces {

/// From Meaning::AllocationTick or Meaning::AllocationSampled.
struct AllocationSample {
  /// UTF-16. Empty before .NET Framework 4.5.
  ByteView type_name;
  /// What the sample stands for: all that was allocated since the last tick, or a random sample's expected share.
  Bytes bytes = 0;
  bool large = false;
  /// Of the object. 0 before .NET Framework 4.6.
  Address address = 0;
  /// With its padding. 0 in ticks before version 4.
  Bytes object_size = 0;
};
std::optional<AllocationSample> read_allocation(const Event& event);

/// From Meaning::MethodLoad, MethodUnload and MethodRundown.
struct MethodCode {
  uint64_t id = 0;
  AddressRange code;
  uint32_t flags = 0;
  /// With its type and namespace, in the runtime's spelling.
  std::string name;
  std::string signature;
};
std::optional<MethodCode> read_method(const Event& event);

}  // namespace heaproot::traces
