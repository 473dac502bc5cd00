#include "heapgraph/native/thread_groups.h"

#include <ranges>

#include "base/text.h"
#include "heapgraph/framework/well_known.h"
#include "heapgraph/native/named_counts.h"
#include "heapgraph/native/native_roots.h"
#include "heapgraph/origin/classifier.h"
#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

constexpr std::string_view kOtherManagedThreads = "other managed threads";
constexpr std::string_view kRuntimeThreads = "the runtime";
/// A thread's start routine is in the record that ends its stack, or in its first frames.
constexpr Bytes kStackBaseSearched = 16 * kKiB;

/// The outermost method that is not .NET's own, or else that does more than start the thread.
std::string outermost_method(const ThreadStates& states, const ThreadStack& thread, const HeapGraph& graph) {
  const auto rank = [&](uint32_t frame) {
    const CodePlace& place = states.places[frame];
    // A lambda often only passes arguments to the method that says what the thread is for.
    return std::tuple(origin_of_place(place, graph.assemblies) == Origin::Framework,
                      place.method.starts_with("System.Threading.") || contains(place.method, "lambda in "));
  };
  return states.places[std::ranges::min(std::views::reverse(thread.frames), {}, rank)].method;
}

bool is_of_pool(const HeapGraph& graph, const Root& stack) {
  return std::ranges::any_of(stack.targets, [&](NodeId node) {
    const std::string& type = graph.type_of(node).name;
    return type.starts_with(well_known::kThreadPool) || type.starts_with(well_known::kThreadPoolQueue);
  });
}

/// Where there are no frames: an object on the stack, of the application rather than of a library.
std::string_view type_on_stack(const HeapGraph& graph, const Root& stack) {
  const TypeInfo* best = nullptr;
  const auto rank = [](const TypeInfo& type) { return std::pair(origin_of(type), std::string_view(type.source_name)); };
  for (const NodeId node : stack.targets) {
    const TypeInfo& type = graph.type_of(node);
    if (!type.is_array && is_outside_framework(type) && (best == nullptr || rank(type) < rank(*best))) best = &type;
  }
  return best != nullptr ? best->source_name : kOtherManagedThreads;
}

std::string managed_work_of(const ThreadStates& states, const HeapGraph& graph, const Root& stack) {
  const ThreadStack* thread = states.thread(stack.thread_id);
  if (thread == nullptr || thread->frames.empty() || !thread->whole)
    return std::string(is_of_pool(graph, stack) ? kPoolThreads : type_on_stack(graph, stack));
  return is_pool_worker(states, *thread) ? std::string(kPoolThreads) : outermost_method(states, *thread, graph);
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

std::vector<NamedCount> group_threads(const ManagedHeap& heap, const ThreadStates& states, const HeapGraph& graph,
                                      const MemoryMap& map, const RangeSet& counted) {
  std::map<uint32_t, const Root*> stacks;
  for (const Root& root : graph.roots) {
    if (root.kind == RootKind::Stack) stacks[root.thread_id] = &root;
  }
  const RangeSet counted_stacks = counted & map.stacks;
  NamedCounter groups;
  for (size_t index = 0; index < map.used_stacks.size(); ++index) {
    const AddressRange used = map.used_stacks[index];
    const auto stack = stacks.find(heap.target.threads[index].id);
    const std::string name =
        stack == stacks.end() ? native_work_of(heap, used) : managed_work_of(states, graph, *stack->second);
    // Stacks may lie end to end, but the unused rest of the next one comes between.
    const AddressRange touched = counted_stacks.range_at(used.start);
    groups.add(name, 1, touched.size() == 0 ? 0 : used.end - touched.start);
  }
  return groups.largest_first(&NamedCount::count);
}

}  // namespace heaproot
