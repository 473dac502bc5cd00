#include "analysis/gate/heap_series.h"

#include <algorithm>

#include "analysis/heaps/series.h"

namespace heaproot {
namespace {

/// The gate measures every field that changed, and only the largest are worth marking the heap for.
constexpr size_t kMostCutsInGate = 10;

void unite(std::vector<std::string>& names, const std::vector<std::string>& more) {
  std::vector<std::string> both;
  std::ranges::set_union(names, more, std::back_inserter(both));
  names = std::move(both);
}

}  // namespace

HeapSeries series_of_tree(OwnershipTree tree) {
  GrowthDiff diff = diff_ownership(tree, {});
  return {std::move(tree), std::move(diff)};
}

Result<HeapSeries> measure_series(const std::vector<std::string>& paths, bool with_defined_types,
                                  const AnalysisOptions& options) {
  std::map<std::string, std::vector<std::string>> base_types;
  DefinedTypes defined{.whole = true};
  const HeapVisitor note_types = [&](size_t position, const LoadedHeap& heap) {
    const DefinedTypes more = heap.defined_types();
    unite(defined.classes, more.classes);
    unite(defined.interfaces, more.interfaces);
    if (position + 1 == paths.size()) defined.whole = more.whole;
    for (const TypeInfo& type : heap.graph.types) base_types.try_emplace(type.name, type.base_types);
  };
  HR_TRY(loaded,
         load_series(paths, {.most_cuts = kMostCutsInGate}, options, with_defined_types ? note_types : HeapVisitor()));

  HeapSeries series{std::move(loaded.tree), std::move(loaded.diff), loaded.rules};
  series.base_types = std::move(base_types);
  series.defined = std::move(defined);
  series.warnings = std::move(loaded.warnings);
  series.memory = std::move(loaded.memory);
  return series;
}

}  // namespace heaproot
