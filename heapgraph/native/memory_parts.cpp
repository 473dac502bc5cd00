#include "heapgraph/native/memory_parts.h"

namespace heaproot {

ObjectTotals add_up_objects(const HeapGraph& graph, const Bitset& live) {
  ObjectTotals totals{.live_by_type = std::vector<uint64_t>(graph.types.size())};
  Bytes all = 0;
  Bytes alive = 0;
  for (NodeId node = 0, end = graph.node_count(); node < end; ++node) {
    const Bytes size = graph.sizes[node];
    const bool is_live = live.test(node);
    all += size;
    alive += is_live ? size : 0;
    totals.live_by_type[graph.node_types[node]] += is_live ? 1 : 0;
  }
  totals.live = alive;
  totals.garbage = all - alive;
  return totals;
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
