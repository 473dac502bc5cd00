#include "heapgraph/diff/growth_diff.h"

#include <algorithm>
#include <cmath>

#include "heapgraph/diff/cuts.h"
#include "heapgraph/diff/growth_root_builder.h"
#include "heapgraph/diff/moves.h"
#include "heapgraph/diff/stack_methods.h"
#include "heapgraph/ownership/ownership_builder.h"

namespace heaproot {

namespace {

std::string_view advice_by_shape(const GrowthRoot& root) {
  const LeakShape& shape = *root.shape;
  if (shape.is_look_alike() || shape.advice.empty()) return shape.advice;
  if (root.trend == Trend::Plateau) return "It has stopped growing, as a cache does once it is full.";
  if (!root.entries.empty() && change_of(root.entries) <= 0 && !root.is_known_holder && !root.growth_since_restart)
    return "It has no more entries than before: they became larger, or it keeps spare capacity. Limit the size of "
           "each.";
  // Whether the application can remove entries from a library's private collection, and how, is not known.
  return root.in_application || root.is_known_holder || !shape.is_plain_container() ? shape.advice : "";
}

// A diff with the size of each heap, and no roots yet.
GrowthDiff totals_of(const OwnershipTree& tree) {
  GrowthDiff diff{Series(tree.heap_count), Series(tree.heap_count), Series(tree.heap_count), Series(tree.heap_count)};
  std::vector<bool> is_unknown(tree.paths.size());
  for (const OwnerPathId root : tree.paths[kTopPath].children) {
    if (tree.root_of(root).role != StepRole::LostRoots) continue;
    for (const OwnerPathId path : tree.subtree(root)) is_unknown[path] = true;
  }
  for (OwnerPathId path = 0; path < tree.paths.size(); ++path) {
    const std::vector<Measure>& measures = tree.paths[path].measures;
    for (size_t heap = 0; heap < measures.size(); ++heap) {
      (is_unknown[path] ? diff.unknown_bytes : diff.live_bytes)[heap] += measures[heap].bytes;
      if (is_unknown[path]) continue;
      diff.live_objects[heap] += measures[heap].objects;
      diff.pooled_bytes[heap] += tree.paths[path].pool != nullptr ? measures[heap].bytes : 0;
    }
  }
  return diff;
}

}  // namespace

Series GrowthRoot::weight() const {
  Series sum = bytes;
  if (!native.empty()) std::ranges::transform(sum, native, sum.begin(), std::plus());
  return sum;
}

std::string GrowthRoot::advice() const {
  if (growth() <= 0) return {};
  if (fills_native_cache && is_mostly_native())
    return "A SQLite connection caches up to 2 MB of pages. Look again if it grows beyond that, as a database in "
           "memory does.";
  std::string text(advice_by_shape(*this));
  if (is_mostly_native() && !shape->is_look_alike() && trend != Trend::Plateau) {
    text += text.empty() ? "" : " ";
    text += "Dispose each object that holds native memory, or free its pointer, when it is done with.";
  }
  return text;
}

Result<AssignedSeries> assign_owners(size_t count, const GraphLoader& load, const Work& work) {
  OwnershipBuilder builder(count, work);
  AssignedSeries series;
  {
    HR_TRY(first, load(0));
    HR_TRY(last, load(count - 1));
    series.last_owner_paths = builder.add_ends(*first, *last);
    series.last_graph = std::move(last);
  }
  for (size_t position = 1; position + 1 < count; ++position) {
    HR_TRY(graph, load(position));
    builder.add(position, *graph);
  }
  series.tree = builder.finish();
  join_moved_paths(series.tree);
  return series;
}

GrowthDiff diff_ownership(const OwnershipTree& tree, const DiffOptions& options) {
  const Blame blame = assign_blame(tree, options.rules);
  GrowthDiff diff = totals_of(tree);
  std::vector<int64_t> changes(tree.paths.size());
  std::vector<int64_t> managed_changes(tree.paths.size());
  for (OwnerPathId path = 0; path < tree.paths.size(); ++path) {
    changes[blame.blamed[path]] += change_of(weight_of(tree.paths[path]));
    managed_changes[blame.blamed[path]] += change_of(ends_of(tree.paths[path], &Measure::bytes));
  }

  std::vector<int64_t> ranked = changes;
  for (const auto& [field, since] : blame.restarted) {
    if (blame.blamed[field] == field) ranked[field] = std::max(changes[field], since);
  }
  std::vector<OwnerPathId> changed;
  double all_growth = 0;
  for (OwnerPathId blamed = 0; blamed < changes.size(); ++blamed) {
    if (ranked[blamed] != 0 || managed_changes[blamed] != 0) changed.push_back(blamed);
    all_growth += static_cast<double>(std::max<int64_t>(changes[blamed], 0));
  }
  std::ranges::stable_sort(changed, std::greater(), [&](OwnerPathId blamed) { return std::abs(ranked[blamed]); });
  const double smallest = std::max(static_cast<double>(options.smallest), all_growth * options.smallest_share);

  const GrowthRootBuilder builder(tree, blame);
  for (const OwnerPathId blamed : changed) {
    std::vector<GrowthRoot>* list = ranked[blamed] > 0 ? &diff.growth : &diff.shrinkage;
    if (static_cast<double>(std::abs(ranked[blamed])) >= smallest && list->size() < options.limit) {
      GrowthRoot root = builder.build(blamed);
      if (root.shape->is_look_alike()) list = &diff.look_alikes;
      // The bound of a scaled sample is no measurement, but says that nothing is known.
      if (options.drops_uncertain && !tree.scaled && root.error_bytes > static_cast<Bytes>(std::abs(ranked[blamed]))) {
        if (list == &diff.growth) diff.uncertain.push_back(std::move(root));
      } else if (list->size() < options.limit) {
        list->push_back(std::move(root));
        continue;
      }
    }
    diff.remainder_bytes += managed_changes[blamed];
    ++diff.remainder_fields;
  }
  if (options.last == nullptr) return diff;
  add_cuts(tree, blame, *options.last, std::span(diff.growth).first(std::min(options.most_cuts, diff.growth.size())));
  name_stack_methods(tree, *options.last, diff.growth);
  return diff;
}

}  // namespace heaproot
