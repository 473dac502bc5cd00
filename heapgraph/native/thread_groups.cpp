#include "heapgraph/native/thread_groups.h"

#include <ranges>

#include "base/text.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/names.h"
#include "heapgraph/native/named_counts.h"
#include "heapgraph/native/native_roots.h"

namespace heaproot {
namespace {

constexpr std::string_view kPoolType = "System.Threading.PortableThreadPool";
constexpr std::string_view kPoolQueueType = "System.Threading.ThreadPoolWorkQueue";
constexpr std::string_view kStartHelperType = "System.Threading.Thread+StartHelper";
constexpr std::string_view kRuntimeThreads = "the runtime";
/// A thread's start routine is in the record that ends its stack, or in its first frames.
constexpr Bytes kStackBaseSearched = 16 * kKiB;

/// The target of the delegate that a thread was started with. kNoNode for a static method, or if it is out of sight.
NodeId start_target(const HeapGraph& graph, NodeId node) {
  for (const std::string_view field : {std::string_view("_start"), well_known::kDelegateTarget}) {
    if (field == well_known::kDelegateTarget || graph.type_of(node).name == kStartHelperType) {
      NodeId next = kNoNode;
      for (EdgeId edge = graph.first_edge[node]; edge < graph.first_edge[node + 1]; ++edge) {
        if (graph.link_of(node, edge).path == field) next = graph.targets[edge];
      }
      if (next == kNoNode) return kNoNode;
      node = next;
    }
  }
  return node;
}

/// What the thread was started with comes before whatever else is on its stack, and the application before libraries.
std::string_view managed_work_of(const HeapGraph& graph, const Root& stack) {
  std::string_view best = kOtherManagedThreads;
  int best_rank = 0;
  for (const NodeId node : stack.targets) {
    const TypeInfo& direct = graph.type_of(node);
    if (direct.name.starts_with(kPoolType) || direct.name.starts_with(kPoolQueueType)) return kPoolThreads;
    if (direct.is_array) continue;
    const NodeId target = start_target(graph, node);
    const TypeInfo& type = target == kNoNode ? direct : graph.type_of(target);
    const bool is_start =
        target != kNoNode && (direct.name == kStartHelperType || contains(direct.name, "ThreadStart"));
    const int rank = !is_outside_framework(type) ? 0 : 1 + (type.in_application ? 1 : 0) + (is_start ? 2 : 0);
    if (rank > best_rank || (rank == best_rank && rank > 0 && type.source_name < best))
      std::tie(best, best_rank) = std::pair<std::string_view, int>(type.source_name, rank);
  }
  return best;
}

std::string native_work_of(const ManagedHeap& heap, AddressRange used) {
  const Target& target = heap.target;
  const std::vector<Address> words =
      heap.memory.words({used.end - std::min(used.size(), kStackBaseSearched), used.end});
  for (const Address word : std::views::reverse(words)) {
    const auto region =
        std::ranges::upper_bound(target.regions, word, {}, [](const auto& one) { return one.range.end; });
    const FileMapping* file = target.mapping_at(word);
    const bool is_data = region != target.regions.end() && region->range.contains(word) && !region->executable;
    if (file == nullptr || is_data || !is_native_image(target, file->path)) continue;
    if (file->path == heap.runtime.module_path) return std::string(kRuntimeThreads);
    if (!is_runtime_module(heap, file->path)) return printable(base_name(file->path));
  }
  return "native threads";
}

}  // namespace

std::vector<NamedCount> group_threads(const ManagedHeap& heap, const HeapGraph& graph, const MemoryMap& map,
                                      const RangeSet& counted) {
  std::map<uint32_t, const Root*> stacks;
  for (const Root& root : graph.roots) {
    if (root.kind == RootKind::Stack) stacks[root.thread_id] = &root;
  }
  const RangeSet counted_stacks = counted & map.stacks;
  NamedCounter groups;
  for (size_t index = 0; index < map.used_stacks.size(); ++index) {
    const AddressRange used = map.used_stacks[index];
    const auto stack = stacks.find(heap.target.threads[index].id);
    // Stacks may lie end to end, but the unused rest of the next one comes between.
    const AddressRange touched = counted_stacks.range_at(used.start);
    groups.add(stack != stacks.end() ? std::string(managed_work_of(graph, *stack->second)) : native_work_of(heap, used),
               1, touched.size() == 0 ? 0 : used.end - touched.start);
  }
  return groups.largest_first(&NamedCount::count);
}

}  // namespace heaproot
