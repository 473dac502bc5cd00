#include "heapgraph/builder/root_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/text.h"
#include "dumpreader/clr/stacks.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/builder/type_table.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/origin/own_places.h"

namespace heaproot {
namespace {

constexpr const char* kCountedHandleName = "ref-counted handle";

/// Nothing for weak and dependent handles.
std::optional<Root> root_for(const Handle& handle) {
  const auto precise = [](const char* name) { return Root{RootKind::Handle, RootTier::Precise, "", name}; };
  switch (handle.kind) {
    case HandleKind::Strong: return precise("strong handle");
    case HandleKind::Pinned: return precise("pinned handle");
    case HandleKind::AsyncPinned: return precise("async pinned handle");
    case HandleKind::SizedRef: return precise("sized-ref handle");
    case HandleKind::RefCounted:
      if (handle.count == NativeCount::Zero) return std::nullopt;
      if (handle.count == NativeCount::Positive) return precise(kCountedHandleName);
      [[fallthrough]];
    // Whether these are strong depends on what native code thinks of them.
    case HandleKind::Variable:
    case HandleKind::CrossReference: return Root{RootKind::Handle, RootTier::Conservative, "", kCountedHandleName};
    default: return std::nullopt;
  }
}

class RootBuilder {
 public:
  RootBuilder(ManagedHeap& heap, const ObjectIndex& index, HeapGraph& graph)
      : heap_(heap), nodes_(index), graph_(graph) {}

  void add_statics(const Statics& statics) {
    for (const StaticSlot& slot : statics.slots) {
      const NodeId holder = containing(slot.slot);
      const NodeId value = nodes_.at(slot.value);
      if (holder == kNoNode || value == kNoNode) continue;
      if (statics.slots_are_elements && graph_.type_of(holder).element_size != heap_.layout().pointer_size) continue;
      holders_.insert(holder);
      const StaticName name = heap_.name_of(slot);
      const std::string type = printable(name.type);
      const std::string field = printable(name.field);
      const std::string assembly = printable(name.assembly);
      if (slot.collectible) {
        name_edge(holder, value,
                  {.kind = LinkKind::Static,
                   .declaring_type = type,
                   .field = field,
                   .is_readonly = name.is_readonly,
                   .assembly = assembly});
      } else {
        const RootKind kind = slot.thread != 0 ? RootKind::ThreadStatic : RootKind::Static;
        targets_of({.kind = kind,
                    .declaring_type = type,
                    .name = field,
                    .is_readonly = name.is_readonly,
                    .assembly = assembly})
            .push_back(value);
      }
    }
    for (const Address table : statics.tables) {
      add(runtime_arrays(), table, "thread statics");
      holders_.insert(nodes_.at(table));
    }
  }

  /// After the statics, so that the handles of their arrays are known.
  void add_handles(const Found<Handle>& handles) {
    if (!handles.whole) lost_.insert("handles");
    std::map<std::pair<HandleKind, NativeCount>, std::vector<NodeId>*> groups;
    for (const Handle& handle : handles.items) {
      auto [group, fresh] = groups.try_emplace({handle.kind, handle.count});
      if (const auto root = fresh ? root_for(handle) : std::nullopt) group->second = &targets_of(*root);
      if (group->second != nullptr)
        add(is_runtime_array(handle) ? runtime_arrays() : *group->second, handle.target, "handles");
    }
  }

  void add_finalization_queue() {
    const Found<Address> queue = read_finalization_queue(heap_.memory, heap_.gc);
    if (!queue.whole) lost_.insert("the finalization queue");
    auto& targets = targets_of({RootKind::Finalizer, RootTier::Runtime, "", "finalization queue"});
    for (const Address object : queue.items) add(targets, object, "the finalization queue");
  }

  /// Literals and the like, which are never collected.
  void add_frozen_objects() {
    auto& targets = targets_of({RootKind::Other, RootTier::Runtime, "", std::string(kFrozenHeapName)});
    for (const Segment& segment : heap_.gc.segments) {
      if (segment.kind != SegmentKind::Frozen) continue;
      const NodeId end = graph_.addresses.first_ending_after(segment.objects.end, graph_.sizes);
      for (NodeId node = graph_.addresses.first_ending_after(segment.objects.start, graph_.sizes); node < end; ++node)
        targets.push_back(node);
    }
  }

  void add_stacks(const StackReader& reader) {
    const Found<StackWords> stacks = scan_stacks(heap_.target, heap_.memory, heap_.runtime, heap_.gc);
    if (!stacks.whole) lost_.insert("stacks");
    for (const StackWords& stack : stacks.items) {
      const uint32_t thread = stack.native->id;
      Root& root = root_like({RootKind::Stack, RootTier::Conservative, "", "stack", thread});
      for (const StackWord& word : stack.words) {
        const NodeId node = containing(word.value);
        // A word that points at what the GC has found dead is stale.
        if (node == kNoNode || heap_.gc.unswept.is_dead(graph_.address_of(node))) continue;
        root.targets.push_back(node);
        // The outermost frame comes last, and holds the object longest.
        if (const CodePlace* place = holder_of(reader, thread, word.slot)) root.methods[node] = place->method;
      }
      std::ranges::sort(root.targets);
      root.targets.erase(std::unique(root.targets.begin(), root.targets.end()), root.targets.end());
    }
  }

  void finish(Warnings& warnings) {
    for (auto& [key, root] : roots_) {
      if (!root.targets.empty()) graph_.roots.push_back(std::move(root));
    }
    if (lost_.empty()) return;
    warnings.push_back(
        {"missing_roots",
         fmt::format("some roots could not be read ({}), so what no other root reaches may be live or garbage",
                     fmt::join(lost_, ", ")),
         true,
         {collect_dump_hint(heap_.target.os)}});
  }

 private:
  /// A method saves its caller's registers, so what lies in a frame of .NET's own counts for the code that called it.
  const CodePlace* holder_of(const StackReader& reader, uint32_t thread, Address slot) const {
    const ThreadStack* stack = reader.states().thread(thread);
    const std::optional<size_t> frame = reader.frame_at(thread, slot);
    if (stack == nullptr || !frame) return nullptr;
    return innermost_own_place(reader.states(), std::span(stack->frames).subspan(*frame), graph_.assemblies);
  }

  std::vector<NodeId>& targets_of(const Root& root) { return root_like(root).targets; }

  Root& root_like(const Root& root) {
    const Key key{root.tier, root.kind, root.declaring_type, root.name, root.thread_id};
    return roots_.try_emplace(key, root).first->second;
  }

  std::vector<NodeId>& runtime_arrays() {
    return targets_of({RootKind::Other, RootTier::Runtime, "", "runtime's tables"});
  }

  /// The runtime keeps statics, literals and Type objects in object[] arrays on the pinned heap.
  bool is_runtime_array(const Handle& handle) {
    const NodeId node = nodes_.at(handle.target);
    if (node == kNoNode) return false;
    const Segment* segment = heap_.gc.segment_at(handle.target);
    return holders_.contains(node) || (segment != nullptr && segment->kind == SegmentKind::Pinned &&
                                       graph_.type_of(node).name == well_known::kObjectArray);
  }

  void add(std::vector<NodeId>& targets, Address object, std::string_view source) {
    if (const NodeId node = nodes_.at(object); node != kNoNode) {
      targets.push_back(node);
    } else if (heap_.gc.segment_at(object) != nullptr) {
      lost_.insert(source);
    }
  }

  NodeId containing(Address address) {
    const NodeId node = nodes_.at_or_before(address);
    return node != kNoNode && address - graph_.address_of(node) < graph_.sizes[node] ? node : kNoNode;
  }

  void name_edge(NodeId holder, NodeId value, const Link& link) {
    for (EdgeId edge = graph_.first_edge[holder]; edge < graph_.first_edge[holder + 1]; ++edge) {
      if (graph_.targets[edge] != value || graph_.labels[edge] != 0) continue;
      graph_.labels.set(edge, add_link(graph_.types[graph_.node_types[holder]], link));
      return;
    }
  }

  using Key = std::tuple<RootTier, RootKind, std::string, std::string, uint32_t>;

  ManagedHeap& heap_;
  ObjectIndex::Reader nodes_;
  HeapGraph& graph_;
  std::map<Key, Root> roots_;
  /// The objects in which statics lie, and those that lead to them.
  std::unordered_set<NodeId> holders_;
  std::set<std::string_view> lost_;
};

}  // namespace

void add_roots(ManagedHeap& heap, const Statics& statics, const Found<Handle>& handles, const StackReader& stacks,
               const ObjectIndex& index, HeapGraph& graph, Warnings& warnings) {
  RootBuilder builder(heap, index, graph);
  builder.add_statics(statics);
  builder.add_handles(handles);
  builder.add_finalization_queue();
  builder.add_frozen_objects();
  builder.add_stacks(stacks);
  builder.finish(warnings);
}

}  // namespace heaproot
