#include "heapgraph/ownership/field_graph.h"

#include <algorithm>
#include <ranges>

namespace heaproot {

FieldGraph::FieldGraph(const OwnershipTree& tree, size_t end)
    : FieldGraph(tree, {.shared = [end](OwnerPathId, const SharedReferences& shared) { return shared.count[end] > 0; },
                        .present = [end](const TypeShare& share) { return share.direct_objects[end] > 0; }}) {}

FieldGraph::FieldGraph(const OwnershipTree& tree, const Choice& choice)
    : tree_(tree), path_count_(static_cast<Node>(tree.paths.size())) {
  for (OwnerPathId path = 0; path < path_count_; ++path) {
    for (const TypeShare& share : tree.paths[path].types) {
      if (choice.present(share)) objects_.emplace_back(path, tree.types[share.type].identity);
    }
  }
  std::ranges::sort(objects_);
  objects_.erase(std::unique(objects_.begin(), objects_.end()), objects_.end());

  const std::vector<Edge> edges = list_edges(choice);
  targets_ = GroupIndex(size(), edges.size(), [&](auto add) {
    for (const auto& [source, target] : std::views::reverse(edges)) add(source, target);
  });
  sources_ = GroupIndex(size(), edges.size(), [&](auto add) {
    for (const auto& [source, target] : std::views::reverse(edges)) add(target, source);
  });
}

std::vector<FieldGraph::Edge> FieldGraph::list_edges(const Choice& choice) const {
  std::vector<Edge> edges;
  for (const OwnerPathId root : tree_.paths[kTopPath].children) {
    if (choice.singletons_are_roots || !tree_.step_of(root).is_service()) edges.emplace_back(kTop, step_node(root));
  }
  for (OwnerPathId path = 1; path < path_count_; ++path) add_edges_of_objects(path, edges);
  for (OwnerPathId path = 1; path < path_count_; ++path) {
    for (const SharedReferences& shared : tree_.paths[path].shared) {
      if (!choice.shared(path, shared)) continue;
      for (const NameId type : shared.types) edges.emplace_back(step_node(path), objects_node(shared.owner, type));
    }
  }
  return edges;
}

/// From the path's step to its objects, and from those to the steps of the path's children.
void FieldGraph::add_edges_of_objects(OwnerPathId path, std::vector<Edge>& edges) const {
  const auto own = std::ranges::equal_range(objects_, path, {}, &std::pair<OwnerPathId, NameId>::first);
  if (own.empty()) return;
  const auto is_container = [&](const auto& entry) {
    return tree_.types[entry.second].container.family != Family::None;
  };
  const std::vector<OwnerPathId>& children = tree_.paths[path].children;
  // Any object can be the key of a weak table, or keep a collectible type loaded.
  const bool any_type_has_contents =
      std::ranges::none_of(own, is_container) || std::ranges::any_of(children, [&](OwnerPathId child) {
        const OwnerStep& step = tree_.step_of(child);
        return step.is_through_dependent_handle() || step.role == StepRole::CollectibleType;
      });
  for (const auto& entry : own) {
    const Node objects = objects_node(path, entry.second);
    edges.emplace_back(step_node(path), objects);
    if (any_type_has_contents || is_container(entry)) edges.emplace_back(objects, contents_node(path));
  }
  for (const OwnerPathId child : children) {
    const OwnerStep& step = tree_.step_of(child);
    edges.emplace_back(step.kind == StepKind::Field ? objects_node(path, step.holder) : contents_node(path),
                       step_node(child));
  }
}

FieldGraph::Node FieldGraph::objects_node(OwnerPathId path, NameId type) const {
  const std::pair key(path, tree_.types[type].identity);
  const auto found = std::ranges::lower_bound(objects_, key);
  if (found == objects_.end() || *found != key) return contents_node(path);
  return 2 * path_count_ + static_cast<Node>(found - objects_.begin());
}

OwnerPathId FieldGraph::path_of(Node node) const {
  return node < 2 * path_count_ ? node % path_count_ : objects_[node - 2 * path_count_].first;
}

}  // namespace heaproot
