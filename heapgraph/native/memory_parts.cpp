#include "heapgraph/native/memory_parts.h"

namespace heaproot {

ObjectTotals add_up_objects(const HeapGraph& graph, const Bitset& live, const Work& work) {
  std::vector<ObjectTotals> parts(work.threads, {.live_by_type = std::vector<uint64_t>(graph.types.size())});
  work.for_ranges(graph.node_count(), [&](size_t first, size_t end, unsigned worker) {
    uint64_t* const live_by_type = parts[worker].live_by_type.data();
    Bytes all = 0;
    Bytes alive = 0;
    for (size_t node = first; node < end; ++node) {
      const Bytes size = graph.sizes[node];
      const bool is_live = live.test(node);
      all += size;
      alive += is_live ? size : 0;
      live_by_type[graph.node_types[node]] += is_live ? 1 : 0;
    }
    parts[worker].live += alive;
    parts[worker].garbage += all - alive;
  });
  ObjectTotals& totals = parts.front();
  for (const ObjectTotals& part : std::span(parts).subspan(1)) {
    totals.live += part.live;
    totals.garbage += part.garbage;
    std::ranges::transform(totals.live_by_type, part.live_by_type, totals.live_by_type.begin(), std::plus());
  }
  return std::move(totals);
}

void divide_memory(const HeapGraph& graph, const Bitset& live, const ObjectTotals& objects, const MemoryMap& map,
                   const RangeSet& counted, MemoryAccount& account) {
  using enum MemoryPart;
  account[GcLive] = objects.live;
  account[GcGarbage] = objects.garbage;
  // An array that was never written takes no memory.
  for (const AddressRange absent : map.gc_objects - counted) {
    const NodeId first = graph.addresses.first_ending_after(absent.start, graph.sizes);
    const NodeId last = graph.addresses.first_ending_after(absent.end, graph.sizes);
    graph.addresses.for_each(
        first, std::min(last + 1, graph.node_count()), graph.sizes, [&](NodeId node, Address start) {
          const AddressRange part{std::max(start, absent.start), std::min(start + graph.sizes[node], absent.end)};
          if (part.start < part.end) account[live.test(node) ? GcLive : GcGarbage] -= part.size();
        });
  }

  const auto bytes_in = [&](const RangeSet& ranges) { return (ranges & counted).bytes(); };
  const Bytes of_gc = bytes_in(map.gc_objects) + bytes_in(map.gc_spare);
  account[GcFree] = of_gc - std::min(of_gc, account[GcLive] + account[GcGarbage]);
  account[GcBookkeeping] = bytes_in(map.gc_tables);
  account[MallocFree] = map.malloc ? bytes_in(map.malloc->free) : 0;
  const Bytes of_malloc = bytes_in(map.malloc ? map.malloc->owned : map.unclaimed);
  account[MallocUsed] = of_malloc - std::min(of_malloc, account[MallocFree]);
  account[LoadedCode] = bytes_in(map.code);
  account[Stacks] = bytes_in(map.stacks);
  account[Images] = bytes_in(map.images);
  account[Other] = counted.bytes() - std::min(counted.bytes(), account.total());
}

}  // namespace heaproot
