#include "heapgraph/dominators/trunk.h"

namespace heaproot {
namespace {

/// Calls `visit(node, its parent)` for the branches of a stretch.
template <typename Visit>
void for_each_branch(const DominatorTree& tree, NodeId first, NodeId end, Visit visit) {
  const NodeId* parent = tree.head_parents().data() + tree.heads().rank(first);
  tree.heads().for_each(first, end, [&](NodeId head) {
    if (tree.is_live(head) && *parent - first >= end - first) visit(head, *parent);
    ++parent;
  });
}

}  // namespace

Trunk::Trunk(const DominatorTree& of_tree, const Work& given_work) : tree(of_tree), work{given_work.threads} {
  Bitset members(size_t{tree.top()} + 1);
  members.set(tree.top());
  for_each_stretch([&](NodeId first, NodeId end, unsigned) {
    for_each_branch(tree, first, end, [&](NodeId, NodeId parent) { members.insert_shared(parent); });
  });
  for_each_stretch([&](NodeId first, NodeId end, unsigned) {
    for (NodeId start = first; start < end; start += 64) {
      for_each_bit(members.words()[start / 64], start, [&](NodeId node) {
        while (in_one_stretch(node, tree.parent(node)) && members.insert(tree.parent(node))) node = tree.parent(node);
      });
    }
  });
  members_ = RankedSet(members);
  // No user of the trunk keeps more than 20 bytes for a member.
  require_memory(sizeof(Rank) * size(), Bytes{20} * size());
  parents_ = BulkArray<Rank>(size());
  parents_.back() = size() - 1;
  for_each_member([&](NodeId node, Rank rank) { parents_[rank] = members_.rank(tree.parent(node)); });
}

void Trunk::for_each_stretch(const std::function<void(NodeId, NodeId, unsigned)>& task) const {
  work.for_each("", tree.top() / kNodesPerStretch + 1, [&](size_t stretch, unsigned worker) {
    const auto first = static_cast<NodeId>(stretch * kNodesPerStretch);
    task(first, first + std::min(kNodesPerStretch, tree.top() - first), worker);
  });
}

std::vector<Trunk::Branch> Trunk::branches(NodeId first, NodeId end) const {
  std::vector<Branch> found;
  for_each_branch(tree, first, end, [&](NodeId node, NodeId parent) { found.push_back({node, parent}); });
  // In a loop of their own, the cache misses overlap.
  for (Branch& branch : found) branch.parent = members_.rank(branch.parent);
  return found;
}

}  // namespace heaproot
