// A set of addresses, as sorted ranges that neither overlap nor touch.
#pragma once

#include <span>
#include <vector>

#include "base/units.h"

namespace heaproot {

class RangeSet {
 public:
  RangeSet() = default;
  /// In any order. They may overlap, or be empty.
  explicit RangeSet(std::vector<AddressRange> ranges);

  /// `range` starts no earlier than the last one does.
  void append(AddressRange range);

  auto begin() const { return ranges_.begin(); }
  auto end() const { return ranges_.end(); }
  bool empty() const { return ranges_.empty(); }
  const std::vector<AddressRange>& ranges() const { return ranges_; }
  Bytes bytes() const;

  /// The range around `address`, or an empty one. O(log n).
  AddressRange range_at(Address address) const;
  bool contains(Address address) const { return range_at(address).size() > 0; }

  /// Union, intersection and difference. O(n).
  RangeSet operator|(const RangeSet& other) const;
  RangeSet operator&(const RangeSet& other) const;
  RangeSet operator-(const RangeSet& other) const;

 private:
  std::vector<AddressRange> ranges_;
};

}  // namespace heaproot
