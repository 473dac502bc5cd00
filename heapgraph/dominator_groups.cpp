#include "heapgraph/dominator_groups.h"

#include <algorithm>
#include <map>

namespace heaproot {
namespace {

/// In `group_of`: the node lies below the depth limit, under that group.
constexpr uint32_t kBelowLimit = 1U << 31;

class Grouper {
 public:
  Grouper(const HeapGraph& graph, const DominatorTree& tree, uint32_t max_depth)
      : graph_(graph),
        tree_(tree),
        max_depth_(max_depth),
        stands_alone_(std::max<Bytes>(tree.weight_of(tree.top()) / 100, 1)),
        group_of_(size_t{tree.top()} + 1),
        recent_(kRecent, {UINT32_MAX, 0}) {
    add_retained(groups_.emplace_back(DominatorGroup{.largest = tree.top()}), tree.top());
    summaries_.push_back({kNoType, 0});
  }

  std::vector<DominatorGroup> run() {
    const std::span<const NodeId> order = tree_.order();
    for (size_t time = 1; time < order.size(); ++time) {
      if (constexpr size_t kAhead = 48; time + kAhead < order.size()) prefetch_node(order[time + kAhead]);
      group_of_[order[time]] = assign_group(order[time]);
    }
    for (size_t index = groups_.size() - 1; index > 0; --index) {
      DominatorGroup& parent = groups_[groups_[index].parent];
      parent.retained_objects += groups_[index].retained_objects;
      if (groups_[index].retained > 0) parent.children.push_back(static_cast<uint32_t>(index));
    }
    for (DominatorGroup& group : groups_) {
      std::ranges::sort(group.children, {}, [&](uint32_t child) { return std::pair(~groups_[child].weight, child); });
    }
    return std::move(groups_);
  }

 private:
  static constexpr TypeId kNoType = UINT32_MAX;
  static constexpr uint32_t kNoField = UINT32_MAX;
  static constexpr size_t kRecent = 4096;

  struct Summary {
    TypeId type;
    Bytes largest_weight;
  };

  void add_retained(DominatorGroup& group, NodeId node) const {
    group.retained += tree_.retained_size(node);
    group.retained_native += tree_.retained_native()[node];
    group.weight += tree_.weight_of(node);
  }

  void prefetch_node(NodeId node) const {
    tree_.prefetch(node);
    prefetch(&group_of_[node]);
    if (!tree_.is_object(node)) return;
    prefetch(&graph_.node_types[node]);
    graph_.sizes.prefetch(node);
  }

  uint32_t assign_group(NodeId node) {
    const uint32_t above = group_of_[tree_.parent(node)];
    if (!tree_.is_object(node)) {
      const uint32_t index = add_group(0, kNoType, node);
      add_retained(groups_[index], node);
      return index;
    }
    const TypeId type = graph_.node_types[node];
    const uint32_t parent = above & ~kBelowLimit;
    const bool continues_chain = above == parent && summaries_[parent].type == type;
    if (!continues_chain && groups_[parent].depth >= max_depth_) {
      groups_[parent].retained_objects += graph_.count_of(node);
      return parent | kBelowLimit;
    }
    uint32_t index = parent;
    if (!continues_chain) {
      const Bytes weight = tree_.weight_of(node);
      index =
          weight >= stands_alone_ ? add_group(parent, type, node) : shared_group(parent, type, field_to(node), node);
      add_retained(groups_[index], node);
      if (graph_.is_folded(node)) groups_[index].uncertain += tree_.retained_size(node) - graph_.sizes[node];
      if (weight > summaries_[index].largest_weight) {
        summaries_[index].largest_weight = weight;
        groups_[index].largest = node;
      }
    }
    DominatorGroup& group = groups_[index];
    group.count += graph_.count_of(node);
    group.retained_objects += graph_.count_of(node);
    group.bytes += graph_.sizes[node];
    return index;
  }

  /// The label by which its dominator refers to `node`, if it does so directly. The elements of an array are one
  /// group, since finding each one's edge would take quadratic time.
  uint32_t field_to(NodeId node) const {
    const NodeId parent = tree_.parent(node);
    if (!tree_.is_object(parent) || graph_.type_of(parent).is_array) return kNoField;
    // The key of many dependent handles, or a folded node, has more edges than any type has fields.
    const EdgeId end =
        std::min<EdgeId>(graph_.first_edge[parent + 1],
                         graph_.first_edge[parent] + static_cast<EdgeId>(graph_.type_of(parent).links.size()));
    for (EdgeId edge = graph_.first_edge[parent]; edge < end; ++edge) {
      if (graph_.targets[edge] == node) return graph_.labels[edge];
    }
    return kNoField;
  }

  uint32_t shared_group(uint32_t parent, TypeId type, uint32_t field, NodeId node) {
    // A type that lies under several groups in turn, as String does, would evict a single remembered answer.
    Recent& recent = recent_[(type + size_t{parent} * 61 + size_t{field} * 17) % kRecent];
    if (recent.parent == parent && recent.field == field && summaries_[recent.group].type == type) return recent.group;
    const auto [known, fresh] = by_parent_type_and_field_.try_emplace({parent, type, field});
    if (fresh) known->second = add_group(parent, type, node);
    recent = {parent, known->second, field};
    return known->second;
  }

  uint32_t add_group(uint32_t parent, TypeId type, NodeId first) {
    groups_.push_back({.largest = first, .parent = parent, .depth = groups_[parent].depth + 1});
    summaries_.push_back({type, 0});
    return static_cast<uint32_t>(groups_.size() - 1);
  }

  struct Recent {
    uint32_t parent;
    uint32_t group;
    uint32_t field = kNoField;
  };

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  uint32_t max_depth_;
  Bytes stands_alone_;
  BulkArray<uint32_t> group_of_;
  std::vector<Recent> recent_;
  std::vector<DominatorGroup> groups_;
  std::vector<Summary> summaries_;
  std::map<std::array<uint32_t, 3>, uint32_t> by_parent_type_and_field_;
};

}  // namespace

std::vector<DominatorGroup> group_dominators(const HeapGraph& graph, const DominatorTree& tree, uint32_t max_depth) {
  return Grouper(graph, tree, max_depth).run();
}

}  // namespace heaproot
