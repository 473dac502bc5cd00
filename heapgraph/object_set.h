// A set of objects of one graph, such as the instances of a type. It is a compressed bitmap (CRoaring), which takes
// about two bytes an object at most, and a bit an object where the ids are dense.
//
// Adding or testing ids in random order is many times slower than in a flat Bitset. So a graph search marks a Bitset,
// and makes a set of it afterwards. Several threads may read one set. Whatever allocates may throw std::bad_alloc.
#pragma once

#include <array>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

#include "base/bulk_array.h"
#include "heapgraph/address_map.h"

namespace heaproot {

class ObjectSet {
 public:
  class Iterator;

  /// Empty. Allocates nothing.
  ObjectSet() = default;
  /// The ids whose bits are set.
  explicit ObjectSet(const Bitset& marks);
  ObjectSet(const ObjectSet& other);
  ObjectSet(ObjectSet&&) noexcept = default;
  ObjectSet& operator=(const ObjectSet& other) { return *this = ObjectSet(other); }
  ObjectSet& operator=(ObjectSet&&) noexcept = default;
  ~ObjectSet() = default;

  /// For a few ids. `add_sorted` is much faster for many.
  void add(NodeId node);
  /// `nodes` ascend. They may repeat, or be in the set already.
  void add_sorted(std::span<const NodeId> nodes);

  bool contains(NodeId node) const;
  bool empty() const;
  /// This and `rank` take a step for each block of 65,536 ids that has a member.
  uint64_t size() const;
  /// How many members are below `node`. For a member, that is its position in ascending order.
  uint64_t rank(NodeId node) const;

  /// Union, intersection and difference.
  ObjectSet operator|(const ObjectSet& other) const;
  ObjectSet operator&(const ObjectSet& other) const;
  ObjectSet operator-(const ObjectSet& other) const;
  bool operator==(const ObjectSet& other) const;

  /// Ascending. The set must not change or move while an iterator is in use.
  Iterator begin() const;
  static std::default_sentinel_t end() { return {}; }
  std::vector<NodeId> to_vector() const;
  /// The members from `first` up to `end`.
  std::vector<NodeId> between(NodeId first, NodeId end) const;

 private:
  /// Frees a roaring_bitmap_t. It is held as `void` to keep CRoaring's headers out of this one.
  struct FreeBitmap {
    void operator()(void* bitmap) const;
  };

  /// Takes over a bitmap that CRoaring has made. Null means that it could not.
  static ObjectSet adopt(void* bitmap);
  /// Fills `out` with the members from `first` on, and returns how many it wrote.
  size_t read_from(NodeId first, std::span<NodeId> out) const;

  /// Null in an empty set that has never been added to.
  std::unique_ptr<void, FreeBitmap> bitmap_;
};

/// Reads members in batches, so that a step is inline and cheap.
class ObjectSet::Iterator {
 public:
  using value_type = NodeId;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(const ObjectSet& set) : set_(&set), count_(set.read_from(0, batch_)) {}

  NodeId operator*() const { return batch_[position_]; }
  Iterator& operator++() {
    if (++position_ < count_) return *this;
    const NodeId last = batch_[count_ - 1];
    count_ = last == UINT32_MAX ? 0 : set_->read_from(last + 1, batch_);
    position_ = 0;
    return *this;
  }
  Iterator operator++(int) {
    const Iterator before = *this;
    ++*this;
    return before;
  }

  bool operator==(std::default_sentinel_t /*end*/) const { return count_ == 0; }
  bool operator==(const Iterator& other) const {
    return count_ == 0 || other.count_ == 0 ? count_ == other.count_ : **this == *other;
  }

 private:
  const ObjectSet* set_ = nullptr;
  std::array<NodeId, 128> batch_{};
  size_t count_ = 0;
  size_t position_ = 0;
};

inline ObjectSet::Iterator ObjectSet::begin() const { return Iterator(*this); }

}  // namespace heaproot
