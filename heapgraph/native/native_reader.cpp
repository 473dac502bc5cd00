#include "heapgraph/native/native_reader.h"

#include <fmt/core.h>

#include "base/text.h"
#include "dumpreader/clr/handles.h"
#include "heapgraph/marking.h"
#include "heapgraph/native/generated_code.h"
#include "heapgraph/native/lost_blocks.h"
#include "heapgraph/native/memory_parts.h"
#include "heapgraph/native/named_counts.h"
#include "heapgraph/native/native_roots.h"
#include "heapgraph/native/thread_groups.h"

namespace heaproot {
namespace {

constexpr size_t kMostWrapperTypes = 200;

struct MarkedObjects {
  /// The finalization queue is a root, but the program has let go of what only that reaches.
  Bitset in_use;
  Bitset live;
  ObjectTotals totals;
};

MarkedObjects mark_objects(const HeapGraph& graph, const Work& work) {
  const auto is_finalizer = [](const Root& root) { return root.kind == RootKind::Finalizer; };
  MarkedObjects marked{Bitset(graph.node_count())};
  mark_from(graph, targets_of_roots(graph, std::not_fn(is_finalizer)), marked.in_use, work);
  marked.live = marked.in_use.copy();
  mark_from(graph, targets_of_roots(graph, is_finalizer), marked.live, work);
  marked.totals = add_up_objects(graph, marked.live, work);
  return marked;
}

MallocAccount malloc_figures(const MemoryMap& map, const RangeSet& counted) {
  if (!map.malloc) return {.allocator = map.allocator, .used = (map.unclaimed & counted).bytes()};
  const MallocHeap& heap = *map.malloc;
  return {.allocator = map.allocator,
          .blocks_read = true,
          .used = (heap.owned - heap.free - heap.unreadable).bytes(),
          .free = heap.free.bytes(),
          .unreadable = heap.unreadable.bytes(),
          .trimmable = (heap.trimmable & counted).bytes(),
          .blocks = heap.blocks.size(),
          .arenas = heap.arenas,
          .damaged_arenas = heap.damaged_arenas};
}

/// One entry for each of the `pointers`' objects, in their order.
std::vector<NativeHolding> holdings_of(std::span<const AddressRange> blocks, std::span<const BlockOwner> owners,
                                       std::span<const ManagedPointer> pointers) {
  std::vector<NativeHolding> holdings;
  for (const ManagedPointer& pointer : pointers) {
    if (holdings.empty() || holdings.back().node != pointer.node) holdings.push_back({pointer.node});
  }
  auto holding = holdings.begin();
  for (size_t block = 0; block < blocks.size(); ++block) {
    if (owners[block].kind != BlockOwner::Kind::Object) continue;
    // Objects and their blocks are mostly made in the same order.
    const NodeId node = owners[block].id;
    if (holding->node != node) ++holding;
    if (holding == holdings.end() || holding->node != node)
      holding = std::ranges::lower_bound(holdings, node, {}, &NativeHolding::node);
    ++holding->blocks;
    holding->bytes += blocks[block].size();
  }
  std::erase_if(holdings, [](const NativeHolding& one) { return one.blocks == 0; });
  return holdings;
}

void charge_blocks(std::span<const AddressRange> blocks, std::span<const BlockOwner> owners,
                   std::span<const ManagedPointer> pointers, const Bitset& in_use, HeapGraph& graph,
                   MemoryAccount& account) {
  NamedCounter wrappers;
  for (const NativeHolding& holding : holdings_of(blocks, owners, pointers)) {
    if (in_use.test(holding.node)) {
      graph.native.push_back(holding);
      account.malloc.held += holding.bytes;
    } else {
      wrappers.add(graph.type_of(holding.node).source_name, 1, holding.bytes);
      account.malloc.awaiting_finalizers += holding.bytes;
    }
  }
  account.awaiting_finalizers = wrappers.largest_first(&NamedCount::bytes);
  account.awaiting_finalizers.resize(std::min(account.awaiting_finalizers.size(), kMostWrapperTypes));

  for (size_t block = 0; block < owners.size(); ++block) {
    if (owners[block].kind == BlockOwner::Kind::Nobody || owners[block].kind == BlockOwner::Kind::Library)
      account.malloc.lost += blocks[block].size();
  }
}

}  // namespace

std::unique_ptr<NativeReader> NativeReader::open(ManagedHeap& heap, const ThreadStates& threads,
                                                 std::vector<std::string> binaries, const Work& work) {
  const Target& target = heap.target;
  // What a cut took away would look like memory that the process did not have.
  if (!target.has_native_memory || target.regions.empty() || target.missing_bytes > 0) return nullptr;
  return std::make_unique<NativeReader>(heap, threads, std::move(binaries), work);
}

NativeReader::NativeReader(ManagedHeap& heap, const ThreadStates& threads, std::vector<std::string> binaries,
                           const Work& work)
    : heap_(heap), threads_(threads), binaries_(std::move(binaries)), work_(work), map_(map_memory(heap)) {
  if (map_.malloc) index_.emplace(map_.malloc->blocks);
}

void NativeReader::mark_finalizable(const HeapGraph& graph, const ObjectIndex& objects, Bitset& marked) {
  ObjectIndex::Reader nodes(objects);
  std::vector<NodeId> finalizable;
  for (const Address object : read_registered_for_finalization(heap_.memory, heap_.gc)) {
    const NodeId node = nodes.at(object);
    if (node != kNoNode && !marked.test(node) && !is_finalizer_suppressed(heap_.memory, object))
      finalizable.push_back(node);
  }
  mark_from(graph, std::move(finalizable), marked, work_);
}

void NativeReader::add_to(HeapGraph& graph, const ObjectIndex& objects, std::vector<ManagedPointer> pointers,
                          Warnings& warnings) {
  // Most of what follows takes one thread, so the others mark meanwhile.
  auto marking = work_.meanwhile([&] { return mark_objects(graph, work_); });
  const CountedPages counted = count_pages(heap_.target, map_, work_);
  std::optional<BlockGraph> edges;
  NativeRoots roots;
  if (index_) {
    edges.emplace(*heap_.target.memory, *index_, work_);
    roots = read_native_roots(heap_, map_, *index_);
  }
  MallocAccount malloc = malloc_figures(map_, counted.pages);
  std::vector<NamedCount> threads = group_threads(heap_, threads_, graph, map_, counted.pages);
  MarkedObjects marked = marking.get();

  MemoryAccount account{.basis = counted.basis,
                        .server_gc = heap_.gc.server,
                        .gc_heaps = heap_.gc.heap_count,
                        .gc_hard_limit = map_.gc_hard_limit,
                        .malloc = std::move(malloc),
                        .threads = std::move(threads),
                        .generated_assemblies = count_generated_assemblies(heap_),
                        .generated_methods = count_generated_methods(graph.types, marked.totals.live_by_type),
                        .assemblies = heap_.loaded_assemblies().size()};
  divide_memory(graph, marked.live, marked.totals, map_, counted.pages, account);
  if (const std::optional<Residency>& residency = heap_.target.residency) {
    account[MemoryPart::Other] += residency->total - std::min(residency->total, account.total());
    account.swapped = residency->swapped;
    account.limit = residency->limit;
  }

  if (index_ && edges) {
    // The pointers of other garbage are stale, or lead to blocks that are lost for good.
    mark_finalizable(graph, objects, marked.live);
    std::erase_if(pointers, [&](const ManagedPointer& pointer) { return !marked.live.test(pointer.node); });
    const std::vector<BlockOwner> owners = find_block_owners(*index_, *edges, pointers, graph.node_types, roots);
    charge_blocks(index_->blocks(), owners, pointers, marked.in_use, graph, account);
    account.lost = group_lost_blocks(heap_, *index_, *edges, owners, binaries_);
  }
  if (account.malloc.damaged_arenas > 0) {
    warnings.push_back(
        {std::string(kDamagedArena),
         fmt::format("{} of malloc's {} could not be walked, so the blocks in {} have no owner; a thread was inside "
                     "malloc, or native code has corrupted its heap",
                     account.malloc.damaged_arenas, format_count(account.malloc.arenas, "arena"),
                     format_bytes(account.malloc.unreadable)),
         false});
  }
  graph.memory = std::move(account);
}

}  // namespace heaproot
