#include "analysis/queries/type_counts.h"

#include <algorithm>

#include "analysis/heaps/heap_lookup.h"
#include "analysis/type_pattern.h"
#include "heapgraph/dominators/known_live.h"
#include "heapgraph/input/open_input.h"

namespace heaproot {
namespace {

TypeCounts::Sum sum_of_types(std::span<const TypeTotal> types) {
  TypeCounts::Sum sum{.types = types.size()};
  for (const TypeTotal& type : types) {
    sum.objects += type.count;
    sum.bytes += type.bytes;
  }
  return sum;
}

Result<TypeCounts> count_with_garbage(const std::string& input, const AnalysisOptions& options) {
  HR_TRY(opened, open_heap_input(input, options.input));
  HR_TRY(totals, opened->totals());
  return TypeCounts{.types = std::move(totals.types), .warnings = opened->warnings()};
}

Result<TypeCounts> count_live(const std::string& input, const AnalysisOptions& options) {
  HR_TRY(lookup, open_lookup(input, options));
  HR_TRY(types, lookup->live_types());
  const HeapGraph& graph = lookup->heap->graph;
  const DominatorTree& tree = lookup->dominators();
  return TypeCounts{
      .types = std::move(types),
      .garbage_objects = graph.object_count() - tree.live_objects(),
      .garbage_bytes = lookup->counts().bytes - tree.live_bytes(),
      .unknown_bytes = known_live(graph, tree).unknown_bytes,
      .knows_native = graph.knows_native_blocks(),
      .native_to_show = tree.native_matters() ? std::optional(tree.retained_native()[tree.top()]) : std::nullopt,
      .warnings = lookup->heap->warnings,
      .index_hint = lookup->index_hint()};
}

void keep_matching_types(const std::string& text, TypeCounts& counts) {
  std::vector<std::string> names;
  for (const TypeTotal& type : counts.types) names.push_back(type.name);
  const TypePattern pattern(text);
  std::erase_if(counts.types, [&](const TypeTotal& type) { return !pattern.matches(type.name); });
  if (counts.types.empty()) counts.warnings.push_back(no_type_matches(text, names));
}

}  // namespace

Result<TypeCounts> count_types(const std::string& input, const TypesQuery& query, const AnalysisOptions& options) {
  HR_TRY(counts, query.all ? count_with_garbage(input, options) : count_live(input, options));
  counts.input = input;
  counts.query = query;
  // They come sorted by size, which thus breaks ties in the other orders.
  std::vector<TypeTotal>& types = counts.types;
  if (query.order == TypesQuery::Order::Count) std::ranges::stable_sort(types, std::greater(), &TypeTotal::count);
  if (query.order == TypesQuery::Order::Retained) {
    std::ranges::stable_sort(types, std::greater(), [&](const TypeTotal& type) {
      return type.retained + (counts.native_to_show ? type.retained_native : 0);
    });
  }
  if (!query.pattern.empty()) keep_matching_types(query.pattern, counts);

  const TypeCounts::Sum all = counts.matching = sum_of_types(types);
  const std::span<const TypeTotal> page = query.page.of(types);
  const TypeCounts::Sum listed = sum_of_types(page);
  counts.omitted = {all.types - listed.types, all.objects - listed.objects, all.bytes - listed.bytes};
  types = std::vector(page.begin(), page.end());
  return std::move(counts);
}

}  // namespace heaproot
