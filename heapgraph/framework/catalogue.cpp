#include "heapgraph/framework/catalogue.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

constexpr std::array<std::string_view, 14> kFrameworks = {
    "System",
    "mscorlib",
    "netstandard",
    "Internal",
    "Microsoft.AspNetCore",
    "Microsoft.CSharp",
    "Microsoft.EntityFrameworkCore",
    "Microsoft.Extensions",
    "Microsoft.JSInterop",
    "Microsoft.Maui",
    "Microsoft.Net",
    "Microsoft.VisualBasic",
    "Microsoft.Win32",
    "FSharp.Core",
};

constexpr bool kBuildingBlock = true;
constexpr std::array kFamilies = {
    KnownFamily{Family::None, &shapes::kObjects},
    KnownFamily{Family::Array, &shapes::kArray, kBuildingBlock},
    KnownFamily{Family::List, &shapes::kList, kBuildingBlock},
    KnownFamily{Family::Dictionary, &shapes::kDictionary, kBuildingBlock},
    KnownFamily{Family::Set, &shapes::kSet, kBuildingBlock},
    KnownFamily{Family::Queue, &shapes::kQueue, kBuildingBlock},
    KnownFamily{Family::LinkedList, &shapes::kList, kBuildingBlock},
    KnownFamily{Family::Collection, &shapes::kCollection, kBuildingBlock},
    KnownFamily{Family::StringBuilder, &shapes::kText},
    KnownFamily{Family::Stream, &shapes::kStream},
    KnownFamily{Family::Delegate, &shapes::kEvent},
    KnownFamily{Family::Channel, &shapes::kChannel},
    KnownFamily{Family::MemoryCache, &shapes::kMemoryCache},
    KnownFamily{Family::Cancellation, &shapes::kRegistrations},
    KnownFamily{Family::Timers, &shapes::kTimers},
    KnownFamily{Family::Task, &shapes::kContinuations},
    KnownFamily{Family::Semaphore, &shapes::kSemaphore},
    KnownFamily{Family::ThreadLocal, &shapes::kThreadStatic},
};
static_assert(std::ranges::all_of(kFamilies, [](const KnownFamily& row) {
  return &row == &kFamilies[static_cast<size_t>(row.family)];
}));

constexpr CountFields counted_by(std::string_view field) { return {CountFormula::Plain, {field}}; }

std::vector<KnownContainer> container_rows() {
  using enum Family;
  using enum ContainerRole;
  constexpr CountFields kBySize = counted_by("_size");
  constexpr CountFields kByCount = counted_by("_count");
  constexpr CountFields kByUsedSlots = {CountFormula::Difference, {"_count", "_freeCount"}};
  constexpr CountFields kUncounted;
  constexpr std::string_view kConcurrent = "System.Collections.Concurrent";
  // clang-format off
  return {
    {"System.Collections.Generic.List", List, Whole, kBySize},
    {"System.Collections.ArrayList", List, Whole, kBySize},
    {"System.Collections.ObjectModel.Collection", List},
    {.name = "System.Collections.ObjectModel.KeyedCollection", .family = List, .has_index = true},
    {"System.Collections.Immutable.ImmutableArray", List},
    {"System.Collections.Immutable.ImmutableList", List, Whole, kUncounted, {{"Node", 1, "System.Collections.Immutable"}}},
    {"System.Collections.Immutable.ImmutableList+Node", List, Part, {CountFormula::OneUnlessZero, {"_count"}}},

    {"System.Collections.Generic.Dictionary", Dictionary, Whole, kByUsedSlots,
     {{"Entry", 2}, {"Entry", 2, "mscorlib"}, {"KeyCollection", 2}, {"ValueCollection", 2}}},
    {"System.Collections.Generic.OrderedDictionary", Dictionary, Whole, kByCount},
    {"System.Collections.Generic.SortedDictionary", Dictionary},
    {"System.Collections.Generic.SortedList", Dictionary, Whole, kBySize},
    {"System.Collections.Hashtable", Dictionary, Whole, kByCount, {{"Bucket"}, {"bucket"}}},
    {"System.Collections.Concurrent.ConcurrentDictionary", Dictionary, Whole, kUncounted,
     {{"Tables", 2, kConcurrent}, {"Node", 2, kConcurrent}, {"VolatileNode", 2, kConcurrent}}},
    {"System.Collections.Concurrent.ConcurrentDictionary+Node", Dictionary, Entry},
    {"System.Collections.Immutable.ImmutableDictionary", Dictionary, Whole, kByCount},
    {"System.Collections.Immutable.ImmutableSortedDictionary", Dictionary, Whole, kByCount},
    {"System.Collections.Immutable.SortedInt32KeyNode", Dictionary, Part},

    {"System.Collections.Generic.HashSet", Set, Whole, kByUsedSlots, {{"Entry", 1}}},
    {"System.Collections.Generic.SortedSet", Set, Whole, counted_by("count"), {{"Node", 1, "System.Collections"}}},
    {"System.Collections.Immutable.ImmutableHashSet", Set, Whole, kByCount},

    {"System.Collections.Generic.Queue", Queue, Whole, kBySize},
    {"System.Collections.Generic.PriorityQueue", Queue, Whole, kBySize},
    {"System.Collections.Generic.Deque", Queue, Whole, kBySize},
    {"System.Collections.Queue", Queue, Whole, kBySize},
    {"System.Collections.Concurrent.BlockingCollection", Queue},
    {"System.Collections.Concurrent.ConcurrentQueue", Queue},
    {"System.Collections.Concurrent.ConcurrentQueueSegment", Queue, Part,
     {CountFormula::QueueSegment, {"_headAndTail.Tail", "_headAndTail.Head", "_slotsMask"}}, {{"Slot", 1}}},
    {"System.Collections.Concurrent.SingleProducerSingleConsumerQueue", Queue},
    {"System.Collections.Immutable.ImmutableQueue", Queue},

    {"System.Collections.Generic.LinkedList", LinkedList, Whole, counted_by("count")},
    {"System.Collections.Generic.LinkedListNode", LinkedList, Part},

    {"System.Collections.Generic.Stack", Collection, Whole, kBySize},
    {"System.Collections.Stack", Collection, Whole, kBySize},
    {"System.Collections.SortedList", Collection, Whole, kBySize},
    {.name = "System.Collections.Specialized.OrderedDictionary", .family = Collection, .has_index = true},
    {.name = "System.Collections.Specialized.NameObjectCollectionBase", .family = Collection, .has_index = true},
    {"System.Collections.Concurrent.ConcurrentStack", Collection, Whole, kUncounted, {{"Node", 1, kConcurrent}}},
    {"System.Collections.Concurrent.ConcurrentStack+Node", Collection, Entry},
    {"System.Collections.Concurrent.ConcurrentBag+WorkStealingQueue", Collection, Part,
     {CountFormula::Difference, {"_addTakeCount", "_stealCount"}}},
    {"System.Collections.Immutable.ImmutableStack", Collection, Entry},
    {well_known::kWeakTable, Collection, Whole, kUncounted, {{"Container", 2}}},

    {"System.Text.StringBuilder", StringBuilder, Whole, counted_by("m_ChunkLength")},
    {"System.IO.MemoryStream", Stream, Whole, counted_by("_length")},
    {well_known::kDelegate, Delegate},
    {"System.Threading.Channels.BlockedWriteAsyncOperation", Channel, Entry},

    {"Microsoft.Extensions.Caching.Memory.MemoryCache", MemoryCache, Whole, kUncounted,
     {{"CoherentState", 0, "Microsoft.Extensions.Caching.Memory"}}},
    {"Microsoft.Extensions.Caching.Memory.CacheEntry", MemoryCache, Leaf},

    {"System.Threading.CancellationTokenSource", Cancellation, Whole, kUncounted,
     {{"CallbackNode"}, {"Registrations"}, {"Linked1CancellationTokenSource"}, {"Linked2CancellationTokenSource"},
      {"LinkedNCancellationTokenSource"}}},
    {"System.Threading.CancellationTokenSource+Linked1CancellationTokenSource", Cancellation},
    {"System.Threading.CancellationTokenSource+Linked2CancellationTokenSource", Cancellation},
    {"System.Threading.CancellationTokenSource+LinkedNCancellationTokenSource", Cancellation},
    {"System.Threading.CancellationTokenSource+CallbackNode", Cancellation, Entry},

    {"System.Threading.TimerQueue", Timers, Part},
    {well_known::kTimer, Timers, Entry},
    {.name = well_known::kTask, .family = Task, .nested_types_are_parts = false},
    {"System.Threading.Tasks.TaskCompletionSource", Task},
    {"System.Threading.SemaphoreSlim", Semaphore, Whole, kUncounted, {{"TaskNode"}}},
    {"System.Threading.SemaphoreSlim+TaskNode", Semaphore, Entry},
    {"System.Threading.ThreadLocal", ThreadLocal, Whole, kUncounted, {{"LinkedSlot", 1}}},
  };
  // clang-format on
}

constexpr std::array kContainerNamespaces = {
    ContainerNamespace{"System.Collections.", Family::Collection, true},
    ContainerNamespace{"System.Threading.Channels.", Family::Channel, false},
};

constexpr std::array kContentFields = {
    ContentField{Family::Delegate, well_known::kDelegateTarget, StepRole::Handler},
    ContentField{Family::Cancellation, well_known::kRegistrationCallback, StepRole::Callback},
    ContentField{Family::Cancellation, well_known::kRegistrationState, StepRole::CallbackState},
    ContentField{Family::Cancellation, well_known::kRegistrationContext, StepRole::CapturedContext},
    ContentField{Family::Cancellation, "_node", StepRole::Registration},
    ContentField{Family::Timers, well_known::kTimerCallback, StepRole::Callback},
    ContentField{Family::Timers, well_known::kTimerState, StepRole::CallbackState},
    ContentField{Family::Timers, well_known::kTimerContext, StepRole::CapturedContext},
    ContentField{Family::Task, well_known::kTaskContinuation, StepRole::Continuation},
    ContentField{Family::Task, "m_result", StepRole::TaskResult},
    ContentField{Family::Task, "m_action", StepRole::Callback},
    ContentField{Family::Task, "m_stateObject", StepRole::CallbackState},
    ContentField{Family::Semaphore, well_known::kTaskContinuation, StepRole::Waiter},
    ContentField{Family::Collection, "_head", StepRole::Element},
    ContentField{Family::Collection, "_value", StepRole::Element},
    ContentField{Family::List, "_key", StepRole::Element},
    ContentField{Family::Set, "Value", StepRole::Element},
    // An ImmutableDictionary keeps a list of colliding entries beside the first.
    ContentField{Family::None, "_additionalElements", StepRole::None},
    ContentField{Family::None, "key", StepRole::Key},
    ContentField{Family::None, "_key", StepRole::Key},
    ContentField{Family::None, "Key", StepRole::Key},
    ContentField{Family::None, "value", StepRole::Value},
    ContentField{Family::None, "_value", StepRole::Value},
    ContentField{Family::None, "Value", StepRole::Value},
    ContentField{Family::None, "val", StepRole::Value},
    ContentField{Family::None, "item", StepRole::Element},
    ContentField{Family::None, "Item", StepRole::Element},
};

constexpr std::array kKnownPools = {
    KnownPool{"System.Buffers.*ArrayPool*", "System.Buffers.*", &shapes::kArrayPool},
    KnownPool{"*PinnedBlockMemoryPool.*", "*MemoryPoolBlock", &shapes::kMemoryPool},
    KnownPool{"*SlabMemoryPool.*", "*.MemoryPool*", &shapes::kMemoryPool},
};

constexpr std::array<std::string_view, 4> kBorrowedReferences = {
    // A metric belongs to the instrument that feeds it. The SDK lists all of them to export them.
    "OpenTelemetry.Metrics.MetricReader.metrics*",
    "OpenTelemetry.Metrics.MetricReader.instrumentIdentityToMetric",
    "System.Diagnostics.Metrics.MeterListener._enabledMeasurementInstruments",
    // Every source lists the listeners that ActivitySource.s_allListeners has.
    "System.Diagnostics.ActivitySource._listeners",
};

}  // namespace

const KnownFamily& known_family(Family family) { return kFamilies.at(static_cast<size_t>(family)); }

std::span<const KnownContainer> known_containers() {
  static const std::vector<KnownContainer> kRows = container_rows();
  return kRows;
}

const KnownContainer* find_container(std::string_view name) {
  const auto row = std::ranges::find(known_containers(), name, &KnownContainer::name);
  return row == known_containers().end() ? nullptr : &*row;
}

std::span<const ContainerNamespace> container_namespaces() { return kContainerNamespaces; }
std::span<const ContentField> content_fields() { return kContentFields; }

const KnownPool* known_pool(const FieldName& field) {
  const std::string name = field.full();
  const auto row =
      std::ranges::find_if(kKnownPools, [&](const KnownPool& one) { return matches_glob(one.field, name); });
  return row == kKnownPools.end() ? nullptr : &*row;
}

bool is_borrowed_reference(const FieldName& field) {
  // A token and a registration are structs, so their one field comes after the name of the field that holds them.
  if (field.name.ends_with("._source") || field.name.ends_with("._node")) return true;
  const std::string name = field.full();
  return std::ranges::any_of(kBorrowedReferences, [&](std::string_view row) { return matches_glob(row, name); });
}

bool is_framework_name(std::string_view name) {
  return std::ranges::any_of(kFrameworks, [&](std::string_view framework) {
    return name.starts_with(framework) && (name.size() == framework.size() || name[framework.size()] == '.');
  });
}

}  // namespace heaproot
