#include "heapgraph/diff/leak_shape.h"

#include <algorithm>

#include "dumpreader/base/text.h"
#include "heapgraph/lost_roots.h"

namespace heaproot {
namespace {

constexpr std::string_view kBound = "Remove entries when they are done with, or give it a size limit.";

constexpr LeakShape kEvent{"event", "event", "handler", "handlers",
                           "Subscribers do not unsubscribe. Remove each handler with -= when its subscriber is done."};
constexpr LeakShape kDictionary{"dictionary", "dictionary", "entry", "entries", kBound};
constexpr LeakShape kList{"list", "list", "entry", "entries", kBound};
constexpr LeakShape kSet{"set", "set", "entry", "entries", kBound};
constexpr LeakShape kCollection{"collection", "collection", "entry", "entries", kBound};
constexpr LeakShape kArray{"array", "array", "element", "elements", "Clear its slots when they are done with."};
constexpr LeakShape kQueue{"queue", "queue", "item", "items",
                           "Producers outrun the consumer. Check that it still runs, and bound the queue."};
constexpr LeakShape kChannel{"channel", "channel", "item", "items",
                             "Writers outrun the reader. Check that it still runs, and use Channel.CreateBounded."};
constexpr LeakShape kMemoryCache{"memory_cache", "MemoryCache", "entry", "entries",
                                 "Give entries an expiration, or set SizeLimit and a Size on each."};
constexpr LeakShape kScope{
    "di_scope", "DI scope", "disposable", "disposables",
    "A scope keeps each IDisposable that it creates. Resolve them from a scope that you dispose."};
constexpr LeakShape kRegistrations{"token_registrations", "cancellation token", "registration", "registrations",
                                   "Dispose each CancellationTokenRegistration and linked source when its work ends."};
constexpr LeakShape kTimers{"timers", "timer queue", "timer", "timers",
                            "A scheduled timer keeps its callback and state. Dispose it, or cancel the Task.Delay."};
constexpr LeakShape kContinuations{
    "task_continuations", "unfinished task", "continuation", "continuations",
    "What awaits a task lives until it ends. Complete it, or wait with WaitAsync and a token."};
constexpr LeakShape kSemaphore{
    "semaphore_waiters", "semaphore", "waiter", "waiters",
    "A Release is missing or too rare. Release in a finally block, and wait with a timeout."};
constexpr LeakShape kThreads{"threads", "locals of threads", "object", "objects",
                             "More threads each hold one. Look for threads that never end."};
constexpr LeakShape kTurnover{
    "turnover", "turnover", "", "", "As many entries as before, whose sizes vary this much by chance.", true};
constexpr LeakShape kLoadContexts{
    "load_context", "load contexts", "entry", "entries",
    "Any instance of its types keeps a context loaded, with native memory not counted here. "
    "Drop them all and call Unload."};
constexpr LeakShape kDynamicAssemblies{
    "dynamic_assembly", "dynamic assemblies", "entry", "entries",
    "Each also takes native memory not counted here. Generate a type once and reuse it."};
constexpr LeakShape kFinalizer{
    "finalizer_backlog", "finalizer backlog", "object", "objects",
    "A finalizer is blocked or slow. Look at the finalizer thread, and dispose these objects."};
constexpr LeakShape kHandles{"gc_handle", "GC handles", "handle", "handles",
                             "Call Free on each GCHandle that you allocate."};
constexpr LeakShape kThreadStatic{
    "thread_static", "thread static", "entry", "entries",
    "It lives as long as its thread, and pool threads do not end. Clear it after each use."};
constexpr LeakShape kWeakTable{"weak_table", "ConditionalWeakTable", "value", "values",
                               "A value lives as long as its key. Remove it from the table, or let the key go."};
constexpr LeakShape kChain{"chain", "linked objects", "node", "nodes", "Unlink nodes when they are done with."};
constexpr LeakShape kText{"string_builder", "StringBuilder", "character", "characters", "Write it out and clear it."};
constexpr LeakShape kBuffer{"buffer", "buffer", "", "",
                            "It grows and is never released. Write it out, or give it a limit."};
constexpr LeakShape kStream{kBuffer.code, "MemoryStream", "byte", "bytes", kBuffer.advice};
constexpr LeakShape kObjects{"objects", "objects", "object", "objects",
                             "Clear it, or replace it, once what it holds is done with."};
constexpr LeakShape kRuntimeTables{
    "runtime_tables", "interned strings and loaded types", "", "",
    "The runtime never frees these. Avoid String.Intern on data, and reuse generated code."};
constexpr LeakShape kLiterals{
    "literals", "literals", "", "", "Literals and Type objects of code that ran for the first time.", true};
constexpr LeakShape kLost{"lost_root", "objects", "object", "objects",
                          "Its holder is in the damaged part of the dump, or it is garbage. Collect another dump."};
constexpr LeakShape kArrayPool{"array_pool", "ArrayPool", "", "", "Buffers kept for reuse, and trimmed when idle.",
                               true};
constexpr LeakShape kMemoryPool{
    "memory_pool", "Kestrel's memory pool", "", "", "Buffers kept for reuse after a peak in traffic.", true};

constexpr std::array kRarelyMeant = {&kEvent,         &kScope,     &kRegistrations, &kTimers,
                                     &kContinuations, &kSemaphore, &kLoadContexts,  &kDynamicAssemblies,
                                     &kFinalizer,     &kHandles,   &kChannel};

const LeakShape& shape_of_family(Family family) {
  switch (family) {
    case Family::List:
    case Family::LinkedList: return kList;
    case Family::Dictionary: return kDictionary;
    case Family::Set: return kSet;
    case Family::Queue: return kQueue;
    case Family::Collection: return kCollection;
    case Family::StringBuilder: return kText;
    case Family::Stream: return kStream;
    case Family::Delegate: return kEvent;
    case Family::Channel: return kChannel;
    case Family::MemoryCache: return kMemoryCache;
    case Family::Cancellation: return kRegistrations;
    case Family::Timers: return kTimers;
    case Family::Task: return kContinuations;
    case Family::Semaphore: return kSemaphore;
    case Family::ThreadLocal: return kThreadStatic;
    case Family::Array: return kArray;
    case Family::None: break;
  }
  return kObjects;
}

const LeakShape* shape_at(const OwnershipTree& tree, PlaceId id) {
  const Place& place = tree.places[id];
  const NameId type = main_type(place);
  if (type == kNoName) return &kObjects;
  const Family family = tree.types[type].idiom.family;
  const bool is_buffer =
      (family == Family::Array && place.children.empty()) || tree.types[type].name == "System.String";
  return is_buffer ? &kBuffer : &shape_of_family(family);
}

const LeakShape* pool_on_path(const OwnershipTree& tree, PlaceId place) {
  for (const PlaceId above : tree.lineage(place)) {
    const Step& step = tree.step_of(above);
    if (step.in_application) continue;
    if (step.field.starts_with("System.Buffers.") && contains(step.field, "ArrayPool")) return &kArrayPool;
    if (contains(step.field, "PinnedBlockMemoryPool.") || contains(step.field, "SlabMemoryPool.")) return &kMemoryPool;
  }
  return nullptr;
}

const LeakShape* loaded_code(const OwnershipTree& tree, std::span<const NameId> gained) {
  const auto has = [&](auto test) {
    return std::ranges::any_of(gained, [&](NameId type) { return test(tree.types[type]); });
  };
  if (!has([](const NamedType& type) {
        return type.is_load_context || type.name == "System.Reflection.LoaderAllocator";
      }))
    return nullptr;
  return has([](const NamedType& type) { return type.is_emitted; }) ? &kDynamicAssemblies : &kLoadContexts;
}

}  // namespace

NameId main_type(const Place& place) {
  const auto most = std::ranges::max_element(place.types, {}, [](const TypeShare& share) {
    const auto [fewer, more] = std::minmax(share.heads[0], share.heads[1]);
    return std::pair(more - fewer, more);
  });
  return most == place.types.end() ? kNoName : most->type;
}

const LeakShape& recognise_shape(const OwnershipTree& tree, PlaceId anchor, PlaceId gathering,
                                 std::span<const NameId> gained) {
  if (const LeakShape* pool = pool_on_path(tree, gathering)) return *pool;
  if (const Step& start = tree.step_of(anchor); start.kind == StepKind::Root && start.root_kind == RootKind::Other) {
    return start.label == kLostRootName ? kLost : start.label == "frozen heap" ? kLiterals : kRuntimeTables;
  }
  if (const LeakShape* code = loaded_code(tree, gained)) return *code;
  const Step& step = tree.step_of(anchor);
  const Place& place = tree.places[gathering];
  if (step.field.ends_with("ServiceProviderEngineScope._disposables")) return kScope;
  if (step.link_kind == LinkKind::Dependent && gathering == anchor) return kWeakTable;
  if (step.kind == StepKind::Root) {
    const bool more_targets = gathering == anchor && place.measures.front().heads != place.measures.back().heads;
    if (step.root_kind == RootKind::Finalizer) return kFinalizer;
    if (step.root_kind == RootKind::ThreadStatic) return kThreadStatic;
    if (step.root_kind == RootKind::Stack && more_targets && place.chain_step == 0 && place.measures.back().heads > 2)
      return kThreads;
    if (step.root_kind == RootKind::Handle && more_targets) return kHandles;
    // One static has one value, so these are statics of one name in many assemblies.
    if (step.root_kind == RootKind::Static && more_targets && place.measures.back().references > 1 &&
        place.chain_step == 0) {
      return kDynamicAssemblies;
    }
  }
  if (tree.step_of(gathering).label == "[continuation]") return kContinuations;
  if (place.chain_step != 0) return kChain;
  if (tree.step_of(gathering).label == "[value]" && shape_at(tree, place.parent) == &kThreadStatic)
    return kThreadStatic;
  return *shape_at(tree, gathering);
}

const LeakShape& shape_named(std::string_view code) {
  return **std::ranges::find(kRarelyMeant, code, &LeakShape::code);
}
bool is_rarely_meant(const LeakShape& shape) { return std::ranges::count(kRarelyMeant, &shape) > 0; }
bool is_pooled(const OwnershipTree& tree, PlaceId place) { return pool_on_path(tree, place) != nullptr; }

const LeakShape& turnover_shape() { return kTurnover; }
const LeakShape& plain_objects_shape() { return kObjects; }

}  // namespace heaproot
