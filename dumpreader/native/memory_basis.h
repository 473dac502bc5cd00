// What it means for a byte to count towards the size of a process.
#pragma once

#include "base/units.h"

namespace heaproot {

enum class MemoryBasis : uint8_t {
  /// In RAM, by the kernel's word. For a running process on Linux.
  Resident,
  /// Promised by the OS, whether in RAM or not. For Windows.
  Committed,
  /// For a dump that records neither: the objects and blocks in it, and its other pages that are not all zeros.
  InDump,
};

}  // namespace heaproot
