// What a field holds. An object that two fields refer to is assigned to the owner path of one, but must be found
// through both.
#pragma once

#include "analysis/heaps/loaded_heap.h"

namespace heaproot {

class FieldHoldings {
 public:
  /// `pattern` is a PathPattern, whose last step is the field. An error starts with `option`.
  static Result<FieldHoldings> find(const LoadedHeap& heap, const std::string& pattern, std::string_view option,
                                    const Work& work);

  /// Of `candidates`, those that are assigned beneath the field or beneath what it refers to, and those that any of
  /// these refer to.
  ObjectSet held_among(const ObjectSet& candidates) const;
  /// The objects that the field itself refers to.
  ObjectSet targets() const;

 private:
  FieldHoldings(const LoadedHeap& heap, const Work& work, std::vector<OwnerPathId> ends);

  void take_in(OwnerPathId path);
  void mark_targets(Bitset& marks) const;

  const HeapGraph& graph_;
  const OwnershipTree& tree_;
  std::span<const OwnerPathId> owners_;
  const Work& work_;
  /// The paths that end in the field.
  std::vector<OwnerPathId> ends_;
  /// By path.
  std::vector<uint8_t> is_within_;
};

}  // namespace heaproot
