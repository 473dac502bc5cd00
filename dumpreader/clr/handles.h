// The GC's handle tables and finalization queue.
#pragma once

#include <string_view>
#include <vector>

#include "dumpreader/clr/gc_heap.h"

namespace heaproot {

/// The runtime's HNDTYPE numbers.
enum class HandleKind : uint8_t {
  WeakShort,
  WeakLong,
  Strong,
  Pinned,
  Variable,
  RefCounted,
  Dependent,
  AsyncPinned,
  SizedRef,
  WeakNativeCom,
  WeakInterior,
  CrossReference,
};

/// How many references native code has to the object of a ref-counted handle.
enum class NativeCount : uint8_t { Unknown, Zero, Positive };

struct Handle {
  Address slot = 0;
  HandleKind kind{};
  Address target = 0;
  /// What a dependent handle keeps alive for as long as its target lives. May be 0.
  Address dependent = 0;
  NativeCount count = NativeCount::Unknown;
};

template <typename T>
struct Found {
  std::vector<T> items;
  /// False if some of the structure could not be read.
  bool whole = true;
};

/// Those that point at something.
Found<Handle> read_handles(MemoryReader& memory, const Runtime& runtime);

/// Objects that are waiting for their finalizers to run.
Found<Address> read_finalization_queue(MemoryReader& memory, const GcHeap& heap);

/// Objects that will wait for their finalizers once a collection finds them dead, unless those are suppressed.
std::vector<Address> read_registered_for_finalization(MemoryReader& memory, const GcHeap& heap);
bool is_finalizer_suppressed(MemoryReader& memory, Address object);

}  // namespace heaproot
