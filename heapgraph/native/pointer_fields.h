// Finds the fields of managed objects that point into malloc's blocks, while the graph is being built.
#pragma once

#include "dumpreader/clr/heap_walker.h"
#include "dumpreader/clr/managed_heap.h"
#include "dumpreader/native/block_index.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

/// From the most trusted to the least.
enum class PointerKind : uint8_t {
  /// An IntPtr or a pointer.
  Field,
  /// The same in an array, whose unused slots keep what they last had.
  Element,
  /// A long, anywhere.
  Number,
};

struct ManagedPointer {
  NodeId node = 0;
  BlockId block = 0;
  PointerKind kind = PointerKind::Field;
  bool is_exact = false;
};

/// Where the objects of one type may have such pointers.
struct PointerFields {
  struct Slot {
    /// From the object's start, or from an element's.
    uint32_t offset = 0;
    PointerKind kind = PointerKind::Field;
  };

  /// Ascending.
  std::vector<Slot> slots;
  /// See `closed_flag`. 0 if there is none.
  uint32_t closed_offset = 0;
};

PointerFields find_pointer_fields(ManagedHeap& heap, const TypeShape& shape, const TypeInfo& type);

/// `fields` have some slots.
void collect_pointers(HeapWalker<uint64_t>& walker, const HeapObject& object, NodeId node, const PointerFields& fields,
                      const BlockIndex& blocks, std::vector<ManagedPointer>& found);

}  // namespace heaproot
