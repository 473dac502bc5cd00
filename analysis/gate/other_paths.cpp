#include "analysis/gate/other_paths.h"

#include <algorithm>
#include <deque>

#include "heapgraph/diff/subtree_sizes.h"

namespace heaproot {
namespace {

/// This part of a root's growth may lie beside the containers that are allowed to grow.
constexpr int64_t kUncoveredOneIn = 10;
/// From further away, nearly every field of a framework leads to nearly everything.
constexpr size_t kMostStepsFromBystander = 8;

/// The steps of the owner paths from which one of `fields` can be reached, and the types of the objects on the way.
RetentionPath steps_leading_to(const OwnershipTree& tree, const FieldGraph& graph,
                               std::span<const OwnerPathId> fields) {
  std::set<StepId> steps;
  std::set<NameId> types;
  std::vector<bool> seen(graph.size());
  std::vector<FieldGraph::Node> pending;
  std::ranges::transform(fields, std::back_inserter(pending), FieldGraph::step_node);
  while (!pending.empty()) {
    const FieldGraph::Node node = pending.back();
    pending.pop_back();
    for (const FieldGraph::Node source : graph.sources(node)) {
      if (seen[source]) continue;
      seen[source] = true;
      pending.push_back(source);
      if (graph.is_step(source)) steps.insert(tree.paths[source].step);
      if (graph.type_of(source) != kNoName) types.insert(graph.type_of(source));
    }
  }
  RetentionPath found;
  for (const StepId step : steps) found.push_back(tree.steps[step]);
  for (const NameId type : types) found.push_back(type_step(tree.types[type].source_name));
  return found;
}

RetentionPath steps_beneath(const OwnershipTree& tree, OwnerPathId source, const GrowthRoot& root) {
  std::set<StepId> steps;
  for (const OwnerPathId path : tree.subtree(source)) steps.insert(tree.paths[path].step);
  RetentionPath found;
  for (const StepId step : steps) found.push_back(tree.steps[step]);
  for (const TypeChange& type : root.types) found.push_back(type_step(type.source_name));
  return found;
}

}  // namespace

std::set<OwnerPathId> OtherPaths::matching_sources(const PathPattern& pattern, const GrowthRoot& root) {
  if (!graph_) graph_.emplace(tree_, 1);
  std::set<OwnerPathId> matching;
  for (const OwnerPathId source : root.sources) {
    if (tree_.paths[source].main_type() != kNoName && matches(pattern, source, root)) matching.insert(source);
  }
  return matching;
}

bool OtherPaths::hold_the_growth(const std::set<OwnerPathId>& sources, const GrowthRoot& root) const {
  std::set<OwnerPathId> paths;
  for (const OwnerPathId source : sources) {
    for (const OwnerPathId path : tree_.subtree(source)) paths.insert(path);
  }
  int64_t held = 0;
  for (const OwnerPathId path : paths) held += change_of(weight_of(tree_.paths[path]));
  return !sources.empty() && root.change() - held <= root.change() / kUncoveredOneIn;
}

bool OtherPaths::passes_near(const PathPattern& pattern, const GrowthRoot& root) {
  if (!graph_) graph_.emplace(tree_, 1);
  const auto names_a_field = [&](size_t index) {
    return std::ranges::any_of(
        tree_.steps, [&](const OwnerStep& step) { return !step.field.empty() && pattern.step_matches(index, step); });
  };
  size_t last_field = pattern.size() - 1;
  while (last_field > 0 && !names_a_field(last_field)) --last_field;

  // Each entry has the number of fields that lie between it and the container.
  std::deque<std::pair<FieldGraph::Node, size_t>> pending;
  std::vector<size_t> nearest(graph_->size(), SIZE_MAX);
  for (const OwnerPathId source : root.sources) {
    if (tree_.paths[source].main_type() == kNoName) continue;
    for (const OwnerPathId field : fields_referring_to(source)) pending.emplace_back(FieldGraph::step_node(field), 0);
  }
  // A second collection of the same entries is a bystander too, but the fields that lead to that are not.
  for (const OwnerPathId entries : tree_.paths[root.accumulation].children) {
    const OwnerPath& path = tree_.paths[entries];
    if (change_of(ends_of(path, &Measure::direct_objects)) > 0)
      pending.emplace_back(graph_->objects_node(entries, path.main_type()), kMostStepsFromBystander);
  }
  for (; !pending.empty(); pending.pop_front()) {
    const auto [node, distance] = pending.front();
    const bool is_field = graph_->is_step(node) && !tree_.step_of(node).field.empty();
    if (is_field && !tree_.step_of(node).in_application && pattern.step_matches(last_field, tree_.step_of(node)))
      return true;
    if (is_field && distance == kMostStepsFromBystander) continue;
    for (const FieldGraph::Node source : graph_->sources(node)) {
      const size_t further = distance + (is_field ? 1 : 0);
      if (further < nearest[source]) pending.emplace_back(source, nearest[source] = further);
    }
  }
  return false;
}

std::set<OwnerPathId> OtherPaths::fields_referring_to(OwnerPathId source) const {
  std::set<OwnerPathId> fields = {source};
  // A reference to one of the container's nodes is one to the container.
  for (const FieldGraph::Node node :
       {graph_->objects_node(source, tree_.paths[source].main_type()), graph_->contents_node(source)}) {
    for (const FieldGraph::Node referrer : graph_->sources(node)) {
      if (graph_->is_step(referrer)) fields.insert(tree_.nearest_field(referrer));
    }
  }
  return fields;
}

bool OtherPaths::matches(const PathPattern& pattern, OwnerPathId source, const GrowthRoot& root) const {
  const auto all_among = [&](size_t first, size_t end, const RetentionPath& steps) {
    for (size_t index = first; index < end; ++index) {
      if (std::ranges::none_of(steps, [&](const PathStep& one) { return pattern.step_matches(index, one); }))
        return false;
    }
    return true;
  };
  const std::set<OwnerPathId> fields = fields_referring_to(source);
  for (size_t step = 0; step < pattern.size(); ++step) {
    std::vector<OwnerPathId> matching;
    std::ranges::copy_if(fields, std::back_inserter(matching),
                         [&](OwnerPathId field) { return pattern.step_matches(step, tree_.step_of(field)); });
    if (matching.empty()) continue;
    if (all_among(step + 1, pattern.size(), steps_beneath(tree_, source, root)) &&
        (step == 0 || all_among(0, step, steps_leading_to(tree_, *graph_, matching))))
      return true;
  }
  return false;
}

}  // namespace heaproot
