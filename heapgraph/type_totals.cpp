#include "heapgraph/type_totals.h"

#include <algorithm>

namespace heaproot {

std::vector<TypeTotal> merge_by_name(std::vector<TypeTotal> totals) {
  std::ranges::sort(totals, {}, &TypeTotal::name);
  std::vector<TypeTotal> merged;
  for (TypeTotal& total : totals) {
    if (total.count == 0) continue;
    if (merged.empty() || merged.back().name != total.name) {
      merged.push_back(std::move(total));
      continue;
    }
    merged.back().count += total.count;
    merged.back().bytes += total.bytes;
    merged.back().retained += total.retained;
    merged.back().retained_native += total.retained_native;
  }
  std::ranges::stable_sort(merged, std::greater(), &TypeTotal::bytes);
  return merged;
}

ObjectCounts count_objects(const HeapGraph& graph) {
  ObjectCounts counts{std::vector<uint64_t>(graph.types.size())};
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    counts.by_type[graph.node_types[node]] += graph.count_of(node);
    counts.bytes += graph.sizes[node];
  }
  return counts;
}

}  // namespace heaproot
