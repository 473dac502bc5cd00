// Reads one item of a collection at a time.
#pragma once

#include "analysis/queries/collection_items.h"
#include "analysis/values/item_list.h"

namespace heaproot {

/// For one thread.
class ItemReader {
 public:
  ItemReader(const LoadedHeap& heap, const ItemRuns& items, bool is_delegate, const Work& work);

  CollectionItems::Item read(uint64_t index, bool show_values);
  /// What its key and its value retain.
  Bytes retained_by(uint64_t index);
  /// The value at the end of `walk`, from the item's key or value. The heap must have `memory`.
  std::optional<Value> follow(uint64_t index, bool from_key, FieldWalk& walk);

 private:
  /// As a user thinks of them: a pair is taken apart, a cache's entry is opened, and a handler is its own key.
  ItemSlots slots_of(uint64_t index);
  CollectionItems::Part part_in(Slot slot, bool show_values);
  Bytes retained_in(Slot slot);
  Address target_of(Slot slot);

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  const ItemRuns& items_;
  bool is_delegate_;
  std::optional<ValueReader> reader_;
};

}  // namespace heaproot
