// Where the keys and values of a collection lie, in its own order. Items that lie evenly spaced are one run, so a list
// of millions takes no time and no room.
#pragma once

#include "analysis/values/value_reader.h"

namespace heaproot {

struct ItemSlots {
  /// Without a type in a list.
  Slot key;
  Slot value;
};

class ItemRuns {
 public:
  uint64_t size() const { return size_; }
  /// O(log n).
  ItemSlots operator[](uint64_t index) const;

  void add(const ItemSlots& item);
  /// Each further item's slots lie these many bytes after those of the one before.
  void add_run(const ItemSlots& first, uint64_t count, int64_t key_stride, int64_t value_stride);

  /// Whether items that are KeyValuePairs are to be taken apart.
  bool has_pairs = false;
  /// Whether only the graph was read, which has just the items that are objects.
  bool only_references = false;
  /// Whether a part of the collection could not be read.
  bool is_damaged = false;

 private:
  struct Run {
    uint64_t first_index = 0;
    ItemSlots first;
    int64_t key_stride = 0;
    int64_t value_stride = 0;

    ItemSlots at(uint64_t index) const;
  };

  std::vector<Run> runs_;
  uint64_t size_ = 0;
};

/// Whether the catalogue takes it for a whole collection, an array or a delegate.
bool is_collection(const TypeInfo& type);

/// By the catalogue's rule for its type where there is one and the heap has `memory`, and else from the graph.
ItemRuns list_items(const LoadedHeap& heap, NodeId collection, const Work& work);

}  // namespace heaproot
