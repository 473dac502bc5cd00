#include "base/range_set.h"

#include <algorithm>

namespace heaproot {

RangeSet::RangeSet(std::vector<AddressRange> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &AddressRange::start)) std::ranges::sort(ranges, {}, &AddressRange::start);
  for (const AddressRange range : ranges) append(range);
}

void RangeSet::append(AddressRange range) {
  if (range.end <= range.start) return;
  if (!ranges_.empty() && range.start <= ranges_.back().end) {
    ranges_.back().end = std::max(ranges_.back().end, range.end);
  } else {
    ranges_.push_back(range);
  }
}

Bytes RangeSet::bytes() const {
  Bytes total = 0;
  for (const AddressRange range : ranges_) total += range.size();
  return total;
}

AddressRange RangeSet::range_at(Address address) const {
  const auto found = std::ranges::upper_bound(ranges_, address, {}, &AddressRange::end);
  return found != ranges_.end() && found->contains(address) ? *found : AddressRange();
}

RangeSet RangeSet::operator|(const RangeSet& other) const {
  std::vector<AddressRange> both(ranges_.size() + other.ranges_.size());
  std::ranges::merge(ranges_, other.ranges_, both.begin(), {}, &AddressRange::start, &AddressRange::start);
  return RangeSet(std::move(both));
}

RangeSet RangeSet::operator&(const RangeSet& other) const {
  RangeSet common;
  for (auto left = begin(), right = other.begin(); left != end() && right != other.end();) {
    common.append({std::max(left->start, right->start), std::min(left->end, right->end)});
    ++(left->end < right->end ? left : right);
  }
  return common;
}

RangeSet RangeSet::operator-(const RangeSet& other) const {
  RangeSet outside;
  Address start = 0;
  for (const AddressRange range : other) {
    outside.append({start, range.start});
    start = range.end;
  }
  outside.append({start, UINT64_MAX});
  return *this & outside;
}

}  // namespace heaproot
