#include "heapgraph/dominators/dominator_groups.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "heapgraph/dominators/descent.h"

namespace heaproot {
namespace {

/// In a node's state: it lies below the depth limit, under that group.
constexpr uint32_t kBelowLimit = 1U << 31;
constexpr TypeId kNoType = UINT32_MAX;
constexpr uint32_t kNoField = UINT32_MAX;

/// What makes objects one group.
struct GroupKey {
  uint32_t parent = 0;
  TypeId type = kNoType;
  uint32_t field = kNoField;
  /// For one that is large enough to stand alone, and for a root.
  NodeId alone = kNoNode;

  bool operator==(const GroupKey&) const = default;
};

struct GroupKeyHash {
  size_t operator()(const GroupKey& key) const {
    const uint64_t place = uint64_t{key.parent} << 32 | (key.type ^ key.alone << 8);
    return static_cast<size_t>((place * 0x9E3779B97F4A7C15 + key.field) * 0xBF58476D1CE4E5B9 >> 24);
  }
};

/// Numbers the groups as the threads meet them, so the numbers differ from run to run.
class GroupNumbers {
 public:
  struct Group {
    GroupKey key;
    uint32_t depth = 0;
  };

  [[gnu::noinline]] uint32_t number_of(GroupKey key) {
    const std::lock_guard lock(mutex_);
    const auto [known, fresh] = numbers_.try_emplace(key, groups_.size());
    if (fresh) groups_.push_back({key, groups_[key.parent].depth + 1});
    return known->second;
  }

  /// Appends those that `known` lacks.
  void complete(std::vector<Group>& known) {
    const std::lock_guard lock(mutex_);
    known.insert(known.end(), groups_.begin() + std::ssize(known), groups_.end());
  }

 private:
  std::mutex mutex_;
  std::unordered_map<GroupKey, uint32_t, GroupKeyHash> numbers_;
  std::vector<Group> groups_{1};
};

/// One thread's part of a group's figures.
struct GroupTally {
  uint64_t count = 0;
  Bytes bytes = 0;
  uint64_t objects_below_limit = 0;
  Bytes retained = 0;
  Bytes retained_native = 0;
  Bytes uncertain = 0;
  Bytes largest_weight = 0;
  NodeId largest = kNoNode;

  void consider(NodeId node, Bytes weight) {
    if (weight < largest_weight || (weight == largest_weight && node > largest)) return;
    largest_weight = weight;
    largest = node;
  }
};

Bytes least_to_stand_alone(const DominatorTree& tree) { return std::max<Bytes>(tree.weight_of(tree.top()) / 100, 1); }

bool stands_alone(const DominatorTree& tree, NodeId node) {
  return !tree.is_object(node) || tree.weight_of(node) >= least_to_stand_alone(tree);
}

/// None for an array, whose elements are one group, since finding each one's edge would take quadratic time.
std::pair<EdgeId, EdgeId> field_edges(const HeapGraph& graph, NodeId node) {
  if (node >= graph.node_count() || graph.type_of(node).is_array) return {};
  // The key of many dependent handles, or a folded node, has more edges than any type has fields.
  const EdgeId first = graph.first_edge[node];
  return {first, std::min(graph.first_edge[node + 1], first + static_cast<EdgeId>(graph.type_of(node).links.size()))};
}

/// The label by which its dominator refers to `node`, if it does so directly.
uint32_t field_from_parent(const HeapGraph& graph, const DominatorTree& tree, NodeId node) {
  for (auto [edge, end] = field_edges(graph, tree.parent(node)); edge < end; ++edge) {
    if (graph.targets[edge] == node) return graph.labels[edge];
  }
  return kNoField;
}

/// Tells a node's part of a GroupKey, from what lies in the node's own stretch.
class Describer {
 public:
  struct Description {
    TypeId type;
    uint32_t field;
    NodeId alone;
  };

  Describer(const HeapGraph& graph, const DominatorTree& tree, const Trunk& trunk)
      : graph_(graph), tree_(tree), stands_alone_(least_to_stand_alone(tree)), far_fields_(tree.heads().size()) {
    trunk.for_each_member([&](NodeId parent, Trunk::Rank) {
      const auto [first, end] = field_edges(graph, parent);
      for (EdgeId edge = end; edge-- > first;) {
        const NodeId target = graph.targets[edge];
        if (in_one_stretch(parent, target) || !tree.heads().contains(target)) continue;
        const uint32_t head = tree.heads().rank(target);
        if (tree.head_parents()[head] == parent) far_fields_[head] = graph.labels[edge] + 1;
      }
    });
  }

  [[gnu::always_inline]] Description describe(NodeId node) const {
    if (!tree_.is_object(node)) return {kNoType, kNoField, node};
    if (tree_.weight_of(node) >= stands_alone_) return {graph_.node_types[node], kNoField, node};
    return {graph_.node_types[node], field_to(node), kNoNode};
  }

 private:
  uint32_t field_to(NodeId node) const {
    return in_one_stretch(tree_.parent(node), node) ? field_from_parent(graph_, tree_, node)
                                                    : far_fields_[tree_.heads().rank(node)] - 1;
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  Bytes stands_alone_;
  /// For each head whose parent lies in another stretch, one more than the field.
  BulkArray<uint32_t> far_fields_;
};

/// One thread's part of the work. Aligned, so that two share no cache line.
class alignas(64) Grouper {
 public:
  Grouper(const HeapGraph& graph, const DominatorTree& tree, uint32_t max_depth, GroupNumbers& numbers)
      : graph_(graph),
        tree_(tree),
        max_depth_(max_depth),
        numbers_(numbers),
        recent_(std::min(kRecent, std::bit_ceil(size_t{tree.top()} + 1))) {}

  [[gnu::always_inline]] uint32_t state_of(uint32_t above, const auto& describe) {
    if ((above & kBelowLimit) != 0) return above;
    const auto [type, field, alone] = describe();
    if (type == kNoType) return number_of({.alone = alone});
    if (above >= groups.size()) learn_groups();
    const GroupNumbers::Group& parent = groups[above];
    // A chain of one type folds into its first link.
    if (parent.key.type == type) return above;
    return parent.depth >= max_depth_ ? above | kBelowLimit : number_of({above, type, field, alone});
  }

  [[gnu::always_inline]] void add(NodeId node, uint32_t above, uint32_t state) {
    const uint32_t group = state & ~kBelowLimit;
    if (group >= groups.size()) learn_groups();
    GroupTally& tally = tallies[group];
    if (group != state) {
      tally.objects_below_limit += graph_.count_of(node);
      return;
    }
    if (tree_.is_object(node)) {
      tally.count += graph_.count_of(node);
      tally.bytes += graph_.sizes[node];
    }
    if (state == above) return;
    const Bytes retained = tree_.retained_size(node);
    const Bytes native = tree_.retained_native()[node];
    tally.retained += retained;
    tally.retained_native += native;
    if (graph_.is_folded(node) && tree_.is_object(node)) tally.uncertain += retained - graph_.sizes[node];
    tally.consider(node, retained + (tree_.native_matters() ? native : 0));
  }

  [[gnu::noinline]] void learn_groups() {
    numbers_.complete(groups);
    tallies.resize(groups.size());
  }

  std::vector<GroupNumbers::Group> groups;
  std::vector<GroupTally> tallies;

 private:
  static constexpr size_t kRecent = 1 << 15;

  struct Recent {
    GroupKey key;
    uint32_t group = 0;
  };

  [[gnu::always_inline]] uint32_t number_of(const GroupKey& key) {
    Recent& recent = recent_[GroupKeyHash()(key) & (recent_.size() - 1)];
    if (recent.key != key) recent = {key, numbers_.number_of(key)};
    return recent.group;
  }

  const HeapGraph& graph_;
  const DominatorTree& tree_;
  uint32_t max_depth_;
  GroupNumbers& numbers_;
  std::vector<Recent> recent_;
};

/// By the threads' numbers, in which a group comes after its parent.
std::vector<DominatorGroup> merge_tallies(std::vector<Grouper>& groupers, const DominatorTree& tree) {
  for (Grouper& grouper : groupers) grouper.learn_groups();
  std::vector<DominatorGroup> groups(groupers.front().groups.size());
  for (auto index = static_cast<uint32_t>(groups.size() - 1); index > 0; --index) {
    DominatorGroup& group = groups[index];
    GroupTally best;
    for (const Grouper& grouper : groupers) {
      const GroupTally& tally = grouper.tallies[index];
      group.count += tally.count;
      group.bytes += tally.bytes;
      group.retained_objects += tally.count + tally.objects_below_limit;
      group.retained += tally.retained;
      group.retained_native += tally.retained_native;
      group.uncertain += tally.uncertain;
      best.consider(tally.largest, tally.largest_weight);
    }
    group.largest = best.largest;
    group.weight = group.retained + (tree.native_matters() ? group.retained_native : 0);
    group.depth = groupers.front().groups[index].depth;
    DominatorGroup& parent = groups[groupers.front().groups[index].key.parent];
    parent.retained_objects += group.retained_objects;
    if (group.retained > 0) parent.children.push_back(index);
  }
  groups[0].largest = tree.top();
  groups[0].retained_objects = tree.live_objects();
  groups[0].retained = tree.live_bytes();
  groups[0].retained_native = tree.retained_native()[tree.top()];
  groups[0].weight = tree.weight_of(tree.top());
  return groups;
}

std::vector<DominatorGroup> in_order_of_depth(std::vector<DominatorGroup> groups) {
  std::vector<DominatorGroup> ordered;
  ordered.reserve(groups.size());
  ordered.push_back(std::move(groups.front()));
  for (uint32_t parent = 0; parent < ordered.size(); ++parent) {
    std::vector<uint32_t>& children = ordered[parent].children;
    std::ranges::sort(children, {},
                      [&](uint32_t child) { return std::pair(~groups[child].weight, groups[child].largest); });
    for (uint32_t& child : children) {
      ordered.emplace_back(std::move(groups[child])).parent = parent;
      child = static_cast<uint32_t>(ordered.size() - 1);
    }
  }
  return ordered;
}

}  // namespace

std::vector<DominatorGroup> group_dominators(const HeapGraph& graph, const DominatorTree& tree, uint32_t max_depth,
                                             const Work& work) {
  GroupNumbers numbers;
  std::vector<Grouper> groupers(work.threads, {graph, tree, max_depth, numbers});
  const Trunk trunk(tree, work);
  const Describer describer(graph, tree, trunk);
  descend(
      trunk, [&](NodeId node) { return describer.describe(node); },
      [&](unsigned worker, uint32_t above, const auto& describe) { return groupers[worker].state_of(above, describe); },
      [&](unsigned worker, NodeId node, uint32_t above, uint32_t state) { groupers[worker].add(node, above, state); });
  return in_order_of_depth(merge_tallies(groupers, tree));
}

std::vector<DominatorGroup> groups_beneath(std::span<const DominatorGroup> groups, uint32_t start, uint32_t depth) {
  std::vector<DominatorGroup> part = {groups[start]};
  if (start != 0) {
    part[0].children = {start};
    part[0].largest = groups[0].largest;
    part[0].depth = part[0].parent = 0;
  }
  for (uint32_t parent = 0; parent < part.size(); ++parent) {
    const std::vector<uint32_t> children = std::exchange(part[parent].children, {});
    if (part[parent].depth == depth) continue;
    for (const uint32_t child : children) {
      part[parent].children.push_back(static_cast<uint32_t>(part.size()));
      part.push_back(groups[child]);
      part.back().parent = parent;
      part.back().depth = part[parent].depth + 1;
    }
  }
  return part;
}

std::vector<NodeId> group_lineage(const HeapGraph& graph, const DominatorTree& tree, NodeId node) {
  std::vector<NodeId> lineage;
  for (; node != tree.top(); node = tree.parent(node)) {
    const NodeId parent = tree.parent(node);
    if (!tree.is_object(parent) || graph.node_types[parent] != graph.node_types[node]) lineage.push_back(node);
  }
  std::ranges::reverse(lineage);
  return lineage;
}

uint32_t find_group(const HeapGraph& graph, const DominatorTree& tree, std::span<const DominatorGroup> groups,
                    std::span<const NodeId> lineage) {
  uint32_t group = 0;
  for (const NodeId node : lineage) {
    const auto is_of_node = [&](uint32_t child) {
      const NodeId largest = groups[child].largest;
      if (largest == node) return true;
      if (stands_alone(tree, node) || stands_alone(tree, largest)) return false;
      return graph.node_types[largest] == graph.node_types[node] &&
             field_from_parent(graph, tree, largest) == field_from_parent(graph, tree, node);
    };
    const auto child = std::ranges::find_if(groups[group].children, is_of_node);
    if (child == groups[group].children.end()) break;
    group = *child;
  }
  return group;
}

}  // namespace heaproot
