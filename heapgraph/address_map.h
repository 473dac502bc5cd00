// The addresses of a graph's nodes. Objects mostly lie end to end, so sizes give them: this stores only an address
// every so often, and 4 bytes for each gap.
#pragma once

#include <vector>

#include "heapgraph/size_array.h"

namespace heaproot {

/// Objects are numbered in address order.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

class AddressMap {
 public:
  /// Objects start at multiples of `alignment`.
  AddressMap() = default;
  explicit AddressMap(unsigned alignment) : alignment_(alignment) {}

  unsigned alignment() const { return alignment_; }

  /// Call for consecutive nodes.
  void add(NodeId node, Address address, Bytes size) {
    const Bytes gap = address - expected_;
    if (anchors_.empty() || node - anchors_.back().node == kBlock || gap >= kLargestGap) {
      anchors_.push_back({address, node, static_cast<uint32_t>(gaps_.size())});
    } else if (gap != 0) {
      gaps_.push_back(static_cast<uint32_t>(gap * kBlock + (node - anchors_.back().node)));
    }
    expected_ = address + align_up(size, alignment_);
    end_node_ = node + 1;
  }

  /// `later` continues with the next node.
  void append(const AddressMap& later);

  /// Each costs O(log n).
  Address address_of(NodeId node, const SizeArray& sizes) const;
  /// The first node that ends after `address`, or one past the last.
  NodeId first_ending_after(Address address, const SizeArray& sizes) const;

  /// Calls `visit(node, address)` for the nodes from `first` up to `end` that have an address, in linear time.
  template <typename Visit>
  void for_each(NodeId first, NodeId end, const SizeArray& sizes, Visit visit) const {
    const size_t after = std::ranges::upper_bound(anchors_, first, {}, &Anchor::node) - anchors_.begin();
    for (size_t anchor = std::max<size_t>(after, 1) - 1; anchor < anchors_.size() && anchors_[anchor].node < end;
         ++anchor) {
      walk(anchor, sizes, [&](NodeId node, Address address) {
        if (node >= first && node < end) visit(node, address);
        return true;
      });
    }
  }

 private:
  static constexpr NodeId kBlock = 128;
  static constexpr Bytes kLargestGap = UINT32_MAX / kBlock;

  struct Anchor {
    Address address;
    NodeId node;
    uint32_t first_gap;
  };

  /// Visits an anchor's nodes until `visit` returns false, and returns that node or the one after the last.
  template <typename Visit>
  NodeId walk(size_t index, const SizeArray& sizes, Visit visit) const {
    const Anchor& anchor = anchors_[index];
    const Anchor next =
        index + 1 < anchors_.size() ? anchors_[index + 1] : Anchor{0, end_node_, static_cast<uint32_t>(gaps_.size())};
    Address address = anchor.address;
    uint32_t gap = anchor.first_gap;
    for (NodeId node = anchor.node; node < next.node; ++node) {
      if (gap < next.first_gap && gaps_[gap] % kBlock == node - anchor.node) address += gaps_[gap++] / kBlock;
      if (!visit(node, address)) return node;
      address += align_up(sizes[node], alignment_);
    }
    return next.node;
  }

  unsigned alignment_ = 8;
  std::vector<Anchor> anchors_;
  /// The gap's size times kBlock, plus the position in its block of the node that follows it.
  std::vector<uint32_t> gaps_;
  Address expected_ = 0;
  NodeId end_node_ = 0;
};

}  // namespace heaproot
