#include "analysis/triage/context/heap_usage.h"

#include <algorithm>
#include <array>

namespace heaproot {
namespace {

constexpr std::array<std::string_view, 8> kGenerationNames = {"gen0",  "gen1",   "gen2",   "small",
                                                              "large", "pinned", "frozen", "all"};

}  // namespace

std::string_view generation_name(Generation generation) { return kGenerationNames[static_cast<size_t>(generation)]; }

Generation generation_of(const HeapPart& part) {
  return static_cast<Generation>(std::ranges::find(kGenerationNames, part.generation) - kGenerationNames.begin());
}

GenerationUsage& GenerationUsage::operator+=(const GenerationUsage& other) {
  live += other.live;
  garbage += other.garbage;
  unknown += other.unknown;
  free += other.free;
  unreadable += other.unreadable;
  return *this;
}

HeapUsage measure_heap_usage(const InspectionContext& context, const HeapTotals& totals) {
  const HeapGraph& graph = context.graph;
  std::vector<Bytes GenerationUsage::*> share_of_path(context.owners.paths.size(), &GenerationUsage::live);
  for (const OwnerPathId root : context.owners.paths[kTopPath].children) {
    if (!context.is_under_lost_root(root)) continue;
    for (const OwnerPathId owner_path : context.owners.subtree(root))
      share_of_path[owner_path] = &GenerationUsage::unknown;
  }
  share_of_path[kTopPath] = &GenerationUsage::garbage;
  const auto add_objects = [&](GenerationUsage& usage, NodeId first, NodeId end) {
    for (NodeId node = first; node < end; ++node) usage.*share_of_path[context.owner_paths[node]] += graph.sizes[node];
  };

  HeapUsage usage;
  if (context.details == nullptr) {
    add_objects(usage.all, 0, graph.node_count());
    usage.all.free = totals.free_bytes;
    usage.all.unreadable = totals.unreadable_bytes;
    return usage;
  }
  using enum Generation;
  for (const Generation generation : {Gen0, Gen1, Gen2, Small, Large, Pinned, Frozen}) {
    GenerationUsage own{generation};
    Bytes size = 0;
    for (const HeapPart& heap_part : context.details->heap) {
      if (generation_of(heap_part) != generation) continue;
      const AddressRange range = heap_part.range;
      size += range.size();
      add_objects(own, graph.addresses.first_ending_after(range.start, graph.sizes),
                  graph.addresses.first_ending_after(range.end, graph.sizes));
      const std::vector<AddressRange>& lost = context.details->unreadable;
      for (auto part = std::ranges::upper_bound(lost, range.start, {}, &AddressRange::end);
           part != lost.end() && part->start < range.end; ++part)
        own.unreadable += std::min(part->end, range.end) - std::max(part->start, range.start);
    }
    own.free = size - std::min(size, own.total());
    usage.all += own;
    if (size > 0) usage.generations.push_back(own);
  }
  return usage;
}

}  // namespace heaproot
