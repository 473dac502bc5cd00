#include "analysis/gate/heap_series.h"

#include <algorithm>

#include "analysis/heaps/loaded_heap.h"
#include "analysis/heaps/series_warnings.h"

namespace heaproot {
namespace {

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
  std::vector<Warnings> warnings(paths.size());
  std::vector<ProcessFacts> facts(paths.size());
  std::map<std::string, std::vector<std::string>> base_types;
  DefinedTypes defined{.whole = true};
  const auto load = [&](size_t heap_index) -> Result<std::shared_ptr<const HeapGraph>> {
    const size_t position = std::min(heap_index, paths.size() - 1);
    HR_TRY(heap, load_heap(paths[position], options));
    facts[position] = heap->facts;
    warnings[position] = heap->warnings;
    for (Warning& warning : warnings[position]) warning.message = paths[position] + ": " + warning.message;
    if (with_defined_types) {
      const DefinedTypes more = heap->defined_types();
      unite(defined.classes, more.classes);
      unite(defined.interfaces, more.interfaces);
      if (position + 1 == paths.size()) defined.whole = more.whole;
      for (const TypeInfo& type : heap->graph.types) base_types.try_emplace(type.name, type.base_types);
    }
    return graph_alone(heap);
  };
  HR_TRY(tree, assign_owners(std::max<size_t>(paths.size(), 2), load, options.input.work));

  HeapSeries series = series_of_tree(std::move(tree));
  series.base_types = std::move(base_types);
  series.defined = std::move(defined);
  warnings.push_back(series_warnings(paths, facts));
  for (const Warnings& some : warnings) series.warnings.insert(series.warnings.end(), some.begin(), some.end());
  return series;
}

}  // namespace heaproot
