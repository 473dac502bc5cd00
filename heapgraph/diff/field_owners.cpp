#include "heapgraph/diff/field_owners.h"

#include <algorithm>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {
namespace {

using Node = FieldGraph::Node;

/// A request in flight refers to all sorts of things for a moment. Leaving such references out keeps the owner of a
/// leak the same, whether the process is idle or busy.
FieldGraph lasting_references(const OwnershipTree& tree, const std::vector<bool>& is_passing) {
  const auto is_lasting = [&](OwnerPathId path, const SharedReferences& shared) {
    const bool is_new = shared.count[0] == 0 && tree.paths[shared.owner].measures.front().objects > 0;
    // What only running code reaches, such as a connection that Main has opened, can have no other kind of owner.
    const bool is_in_flight = is_passing[path] && !is_passing[shared.owner];
    return shared.count[1] > 0 && !is_new && !is_in_flight && !tree.step_of(path).is_borrowed;
  };
  return {tree, {true, is_lasting, [](const TypeShare& share) { return share.direct_objects != BeforeAfter{}; }}};
}

/// Each node as an object of no size, for DominatorTree.
HeapGraph as_heap(const FieldGraph& fields) {
  HeapGraph heap{.types = {{}}, .roots = {{.targets = {FieldGraph::kTop}}}};
  const auto nodes = static_cast<NodeId>(fields.size());
  EdgeId edges = 0;
  for (Node node = 0; node < nodes; ++node) edges += static_cast<EdgeId>(fields.targets(node).size());
  heap.allocate(nodes, edges);
  EdgeId next = 0;
  for (Node node = 0; node < nodes; ++node) {
    heap.first_edge.set(node, next);
    for (const Node target : fields.targets(node)) heap.targets[next++] = target;
  }
  heap.first_edge.set(nodes, next);
  return heap;
}

}  // namespace

FieldOwners::FieldOwners(const OwnershipTree& tree)
    : tree_(tree),
      is_passing_(tree.passing_paths()),
      graph_(lasting_references(tree, is_passing_)),
      dominators_(as_heap(graph_)) {}

/// One field that refers to one of a thousand connections does not own what grows in all of them.
bool FieldOwners::refers_to_most(OwnerPathId referrer, Node objects) const {
  const OwnerPathId path = graph_.path_of(objects);
  if (referrer == path) return true;
  uint64_t count = 0;
  for (const TypeShare& share : tree_.paths[path].types)
    count += tree_.types[share.type].identity == graph_.type_of(objects) ? share.direct_objects[1] : 0;
  const std::vector<SharedReferences>& shared = tree_.paths[referrer].shared;
  return std::ranges::lower_bound(shared, path, {}, &SharedReferences::owner)->count[1] * 2 > count;
}

const FieldOwners::Referrers& FieldOwners::referrers_of(Node objects) {
  const auto [known, fresh] = referrers_.try_emplace(objects);
  Referrers& found = known->second;
  if (!fresh) return found;
  const OwnerPathId path = graph_.path_of(objects);
  // The path's own step comes first among the sources, and so stays the likeliest.
  for (const OwnerPathId referrer : graph_.sources(objects)) {
    const OwnerStep& step = tree_.step_of(referrer);
    const bool is_static = step.kind == StepKind::Root && step.root_kind == RootKind::Static && !step.in_application;
    found.shared_by_process = found.shared_by_process || step.is_service() || is_static;

    const OwnerStep& field = tree_.step_of(tree_.nearest_field(referrer));
    const auto is_same_field = [&](OwnerPathId other) {
      return tree_.step_of(tree_.nearest_field(other)).field == field.field;
    };
    const bool points_back = referrer != path && tree_.is_within(referrer, path);
    if (field.in_application && !field.field.empty() && !field.is_borrowed && !points_back &&
        refers_to_most(referrer, objects) && std::ranges::none_of(found.fields, is_same_field))
      found.fields.push_back(referrer);
  }
  return found;
}

std::optional<OwningReference> FieldOwners::owner_of(OwnerPathId path, const UserTest& fills_it) {
  const NameId type = tree_.paths[path].main_type();
  if (type == kNoName) return std::nullopt;
  for (Node node = graph_.objects_node(path, type); dominators_.is_object(node) && dominators_.is_live(node);
       node = dominators_.parent(node)) {
    if (graph_.type_of(node) == kNoName) continue;
    const Referrers& referrers = referrers_of(node);
    for (const OwnerPathId referrer : referrers.fields) {
      if (!referrers.shared_by_process ||
          fills_it(tree_.step_of(tree_.nearest_field(referrer)).field, referrers.fields.size() == 1))
        return OwningReference{referrer, graph_.path_of(node)};
    }
    if (referrers.shared_by_process) break;
  }
  return std::nullopt;
}

}  // namespace heaproot
