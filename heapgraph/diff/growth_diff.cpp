#include "heapgraph/diff/growth_diff.h"

#include <algorithm>
#include <cmath>

#include "heapgraph/diff/growth_root_builder.h"
#include "heapgraph/diff/moves.h"
#include "heapgraph/ownership/ownership_builder.h"

namespace heaproot {

Trend trend_of(const Series& series) {
  if (series.size() < 3) return Trend::Unknown;
  const size_t steps = series.size() - 1;
  const auto rate_from = [&](size_t start) {
    return static_cast<double>(static_cast<int64_t>(series.back() - series[start])) /
           static_cast<double>(steps - start);
  };
  const double overall = rate_from(0);
  if (overall <= 0) return Trend::Irregular;
  // The last third decides, so that a long warm-up still ends in a plateau and one quiet step does not.
  const double late = rate_from(steps - (steps + 2) / 3);
  size_t falls = 0;
  for (size_t step = 0; step < steps; ++step) {
    if (static_cast<double>(series[step + 1]) < static_cast<double>(series[step]) - overall / 4) ++falls;
  }
  if (std::abs(late) < overall / 10) return Trend::Plateau;
  return late >= overall / 3 && falls * 4 <= steps ? Trend::Steady : Trend::Irregular;
}

std::string_view trend_name(Trend trend) {
  switch (trend) {
    case Trend::Steady: return "steady";
    case Trend::Plateau: return "plateau";
    case Trend::Irregular: return "irregular";
    case Trend::Unknown: break;
  }
  return "unknown";
}

Result<OwnershipTree> file_heaps(size_t count, const GraphLoader& load, const Work& work) {
  OwnershipBuilder builder(count, work);
  {
    HR_TRY(first, load(0));
    HR_TRY(last, load(count - 1));
    builder.add_ends(*first, *last);
  }
  for (size_t position = 1; position + 1 < count; ++position) {
    HR_TRY(graph, load(position));
    builder.add(position, *graph);
  }
  OwnershipTree tree = builder.finish();
  join_moved_places(tree);
  return tree;
}

GrowthDiff diff_ownership(const OwnershipTree& tree, const DiffOptions& options) {
  const Blame blame = assign_blame(tree);
  GrowthDiff diff{Series(tree.heap_count), Series(tree.heap_count)};
  std::vector<int64_t> changes(tree.places.size());
  for (PlaceId place = 0; place < tree.places.size(); ++place) {
    const std::vector<Measure>& measures = tree.places[place].measures;
    for (size_t heap = 0; heap < measures.size(); ++heap) {
      diff.live_bytes[heap] += measures[heap].bytes;
      diff.live_objects[heap] += measures[heap].objects;
    }
    changes[blame.anchors[place]] += change_of(ends_of(tree.places[place], &Measure::bytes));
  }

  std::vector<PlaceId> changed;
  double all_growth = 0;
  for (PlaceId anchor = 0; anchor < changes.size(); ++anchor) {
    if (changes[anchor] != 0) changed.push_back(anchor);
    all_growth += static_cast<double>(std::max<int64_t>(changes[anchor], 0));
  }
  std::ranges::stable_sort(changed, std::greater(), [&](PlaceId anchor) { return std::abs(changes[anchor]); });
  const double smallest = std::max(static_cast<double>(options.smallest), all_growth * options.smallest_share);

  const GrowthRootBuilder builder(tree, blame);
  for (const PlaceId anchor : changed) {
    std::vector<GrowthRoot>* list = changes[anchor] > 0 ? &diff.growth : &diff.shrinkage;
    if (static_cast<double>(std::abs(changes[anchor])) >= smallest && list->size() < options.limit) {
      GrowthRoot root = builder.build(anchor);
      if (root.shape->look_alike) list = &diff.look_alikes;
      if (list->size() < options.limit) {
        list->push_back(std::move(root));
        continue;
      }
    }
    diff.remainder_bytes += changes[anchor];
    ++diff.remainder_places;
  }
  return diff;
}

}  // namespace heaproot
