#include "heapgraph/address_map.h"

#include <algorithm>

namespace heaproot {

void AddressMap::append(const AddressMap& later) {
  if (later.anchors_.empty()) return;
  for (Anchor anchor : later.anchors_) {
    anchor.first_gap += static_cast<uint32_t>(gaps_.size());
    anchors_.push_back(anchor);
  }
  gaps_.insert(gaps_.end(), later.gaps_.begin(), later.gaps_.end());
  expected_ = later.expected_;
  end_node_ = later.end_node_;
}

Address AddressMap::address_of(NodeId node, const SizeArray& sizes) const {
  const size_t after = std::ranges::upper_bound(anchors_, node, {}, &Anchor::node) - anchors_.begin();
  Address found = 0;
  if (after > 0) {
    walk(after - 1, sizes, [&](NodeId passed, Address address) {
      found = address;
      return passed < node;
    });
  }
  return found;
}

NodeId AddressMap::first_ending_after(Address address, const SizeArray& sizes) const {
  const size_t after = std::ranges::upper_bound(anchors_, address, {}, &Anchor::address) - anchors_.begin();
  if (after == 0) return 0;
  return walk(after - 1, sizes,
              [&](NodeId node, Address start) { return start + align_up(sizes[node], alignment_) <= address; });
}

}  // namespace heaproot
