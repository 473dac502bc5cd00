// The *trunk* of a dominator tree is the nodes that dominate one in another stretch, and the top.
//
// A node's dominator may lie anywhere, and the graph may be on disk, where only reading in order is fast. So work on
// the tree copies what it needs of the trunk into small arrays. Each stretch then needs only those, and itself.
#pragma once

#include "heapgraph/dominators/dominator_tree.h"

namespace heaproot {

inline bool in_one_stretch(NodeId one, NodeId other) { return one / kNodesPerStretch == other / kNodesPerStretch; }

class Trunk {
 public:
  /// A position among the members, which are in the order of their nodes. So the top is the last.
  using Rank = uint32_t;

  /// A live node whose parent is the top, or lies in another stretch.
  struct Branch {
    NodeId node;
    Rank parent;
  };

  Trunk(const DominatorTree& of_tree, const Work& given_work);

  /// Calls `task(first, end, worker)` from several threads. The top is in no stretch.
  void for_each_stretch(const std::function<void(NodeId, NodeId, unsigned)>& task) const;
  /// Calls `visit(node, rank)` for all members but the top, from several threads, each in address order.
  template <typename Visit>
  void for_each_member(Visit visit) const {
    for_each_stretch([&](NodeId first, NodeId end, unsigned) { for_each_member(first, end, visit); });
  }
  template <typename Visit>
  void for_each_member(NodeId first, NodeId end, Visit visit) const {
    Rank rank = members_.rank(first);
    members_.for_each(first, end, [&](NodeId node) { visit(node, rank++); });
  }
  std::vector<Branch> branches(NodeId first, NodeId end) const;

  Rank size() const { return members_.size(); }
  /// By rank.
  std::span<const Rank> parents() const { return parents_; }

  const DominatorTree& tree;
  const Work work;

 private:
  RankedSet members_;
  BulkArray<Rank> parents_;
};

}  // namespace heaproot
