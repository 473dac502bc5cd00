// The graph of fields: an OwnershipTree with its shared references, small enough to ask who else holds something.
//
// Each owner path gives it one node for its last step, one for each type of the objects that the step refers to, and
// one for the contents of those that are containers. Objects lead to the steps of their fields, and steps to objects.
// Since all objects of one type on one path are one node, it may show a way that no single object has, but it lacks
// none that the tree has recorded.
#pragma once

#include <functional>

#include "heapgraph/group_index.h"
#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

class FieldGraph {
 public:
  using Node = uint32_t;
  /// It leads to the steps of the roots.
  static constexpr Node kTop = kTopPath;

  struct Choice {
    /// Whether the top leads to singletons too, as it does in the tree.
    bool singletons_are_roots = false;
    /// Which of the references of a path's step to the objects of other paths are edges.
    std::function<bool(OwnerPathId, const SharedReferences&)> shared;
    /// Whether objects of this share are there at all.
    std::function<bool(const TypeShare&)> present;
  };

  /// As things are in the first heap (`end` 0) or in the last (1). O(paths + shared references).
  FieldGraph(const OwnershipTree& tree, size_t end);
  FieldGraph(const OwnershipTree& tree, const Choice& choice);

  size_t size() const { return 2 * path_count_ + objects_.size(); }
  std::span<const Node> targets(Node node) const { return targets_[node]; }
  std::span<const Node> sources(Node node) const { return sources_[node]; }

  static Node step_node(OwnerPathId path) { return path; }
  Node contents_node(OwnerPathId path) const { return path_count_ + path; }
  /// The contents, if the path's step does not itself refer to this type.
  Node objects_node(OwnerPathId path, NameId type) const;

  bool is_step(Node node) const { return node < path_count_; }
  OwnerPathId path_of(Node node) const;
  /// The identity of the objects' type. kNoName for a step, and for contents.
  NameId type_of(Node node) const { return node < 2 * path_count_ ? kNoName : objects_[node - 2 * path_count_].second; }

 private:
  using Edge = std::pair<Node, Node>;

  std::vector<Edge> list_edges(const Choice& choice) const;
  void add_edges_of_objects(OwnerPathId path, std::vector<Edge>& edges) const;

  const OwnershipTree& tree_;
  Node path_count_;
  /// Sorted.
  std::vector<std::pair<OwnerPathId, NameId>> objects_;
  GroupIndex targets_{0, 0, [](auto) {}};
  GroupIndex sources_{0, 0, [](auto) {}};
};

}  // namespace heaproot
