#include "heapgraph/framework/item_rules.h"

#include "heapgraph/framework/well_known.h"

namespace heaproot {
namespace {

using FieldPath = std::string_view;
using enum ItemStep::Action;

constexpr ItemStep follow(FieldPath field) { return {Follow, field}; }
constexpr ItemStep item(FieldPath value, FieldPath key = {}) { return {Item, value, key}; }
constexpr ItemStep item_if(ItemTest test, FieldPath tested, FieldPath value, FieldPath key = {}) {
  return {Item, value, key, UsedSlots::All, test, {tested}};
}
constexpr ItemStep elements(FieldPath array, UsedSlots used = UsedSlots::All, FieldPath first = {},
                            FieldPath second = {}) {
  return {Elements, array, {}, used, ItemTest::Always, {first, second}};
}
constexpr ItemStep entries(FieldPath array, UsedSlots used = UsedSlots::All, FieldPath first = {},
                           FieldPath second = {}) {
  return {FollowElements, array, {}, used, ItemTest::Always, {first, second}};
}
constexpr ItemStep parallel(FieldPath keys, FieldPath values, FieldPath count = {}) {
  return {Elements, values, keys, count.empty() ? UsedSlots::All : UsedSlots::First, ItemTest::Always, {count}};
}

std::vector<ItemRule> item_rule_rows() {
  using enum UsedSlots;
  using enum ItemTest;
  constexpr bool kWhole = false;
  constexpr bool kPart = true;
  constexpr bool kPairs = true;
  const std::vector list = {elements("_items", First, "_size")};
  const std::vector stack = {elements("_array", FirstReversed, "_size")};
  const std::vector queue = {elements("_array", RingByCount, "_head", "_size")};
  const std::vector hashed = {entries("_entries", First, "_count")};
  const std::vector tree = {follow("_root")};
  // The empty node of an immutable tree has no children.
  const std::vector tree_node = {follow("_left"), item_if(IsSet, "_left", "_key"), follow("_right")};
  const std::vector bucket = {item_if(IsSet, "_additionalElements", "_firstValue"), follow("_additionalElements")};
  const std::vector table_bucket = {item_if(HasKey, "", "val", "key")};
  // clang-format off
  return {
    {"System.Collections.Generic.List", list},
    {"System.Collections.ArrayList", list},
    {"System.Collections.ObjectModel.Collection", {follow("items")}},
    {"System.Collections.ObjectModel.ReadOnlyCollection", {follow("list")}},
    {"System.Collections.ObjectModel.ReadOnlyDictionary", {follow("m_dictionary")}},
    {"System.Collections.Generic.Stack", stack},
    {"System.Collections.Stack", stack},
    {"System.Collections.Generic.Queue", queue},
    {"System.Collections.Generic.Deque", queue},
    {"System.Collections.Queue", queue},
    {"System.Collections.Generic.PriorityQueue", {entries("_nodes", First, "_size")}},
    {"System.ValueTuple", {item("Item1", "Item2")}, kPart},
    {"System.Collections.Generic.LinkedList", {follow("head")}},
    {"System.Collections.Generic.LinkedListNode", {item("item"), follow("next")}, kPart},

    {"System.Collections.Generic.Dictionary", hashed},
    {"System.Collections.Generic.Dictionary+Entry", {item_if(IsInChain, "next", "value", "key")}, kPart},
    {"System.Collections.Generic.OrderedDictionary", hashed},
    {"System.Collections.Generic.OrderedDictionary+Entry", {item("Value", "Key")}, kPart},
    {"System.Collections.Generic.HashSet", hashed},
    {"System.Collections.Generic.HashSet+Entry", {item_if(IsInChain, "Next", "Value")}, kPart},
    {"System.Collections.Hashtable", {entries("_buckets")}},
    {"System.Collections.Hashtable+Bucket", table_bucket, kPart},
    {"System.Collections.Hashtable+bucket", table_bucket, kPart},
    {"System.Collections.Generic.SortedList", {parallel("keys", "values", "_size")}},
    {"System.Collections.SortedList", {parallel("keys", "values", "_size")}},
    {"System.Collections.Generic.SortedDictionary", {follow("_set")}, kWhole, kPairs},
    {"System.Collections.Generic.SortedSet", {follow("root")}},
    {"System.Collections.Generic.SortedSet+Node", {follow("Left"), item("Item"), follow("Right")}, kPart},
    {"System.Collections.Frozen.FrozenDictionary", {parallel("_keys", "_values")}},
    {"System.Collections.Frozen.Int32FrozenDictionary", {parallel("_hashTable.HashCodes", "_values")}},
    {"System.Collections.Frozen.Int32FrozenSet", {elements("_hashTable.HashCodes")}},
    {"System.Collections.Frozen.FrozenSet", {elements("_items")}},

    {"System.Collections.Concurrent.ConcurrentDictionary", {entries("_tables._buckets")}},
    {"System.Collections.Concurrent.ConcurrentDictionary+VolatileNode", {follow("_node")}, kPart},
    {"System.Collections.Concurrent.ConcurrentDictionary+Node", {item("_value", "_key"), follow("_next")}, kPart},
    {"System.Collections.Concurrent.BlockingCollection", {follow("_collection")}},
    {"System.Collections.Concurrent.ConcurrentQueue", {follow("_head")}},
    {"System.Collections.Concurrent.ConcurrentQueueSegment",
     {entries("_slots", FullRingToTail, "_headAndTail.Head", "_headAndTail.Tail"), follow("_nextSegment")}, kPart},
    {"System.Collections.Concurrent.ConcurrentQueueSegment+Slot", {item("Item")}, kPart},
    {"System.Collections.Concurrent.SingleProducerSingleConsumerQueue", {follow("_head")}},
    {"System.Collections.Concurrent.SingleProducerSingleConsumerQueue+Segment",
     {elements("_array", RingToTail, "_state._first", "_state._last"), follow("_next")}, kPart},
    {"System.Collections.Concurrent.ConcurrentStack", {follow("_head")}},
    {"System.Collections.Concurrent.ConcurrentStack+Node", {item("_value"), follow("_next")}, kPart},
    {"System.Collections.Concurrent.ConcurrentBag", {follow("_workStealingQueues")}},
    {"System.Collections.Concurrent.ConcurrentBag+WorkStealingQueue",
     {elements("_array", FullRingToTail, "_headIndex", "_tailIndex"), follow("_nextQueue")}, kPart},

    {"System.Collections.Immutable.ImmutableArray", {elements("array")}},
    {"System.Collections.Immutable.ImmutableList", tree},
    {"System.Collections.Immutable.ImmutableList+Node", tree_node, kPart},
    {"System.Collections.Immutable.ImmutableSortedSet", tree},
    {"System.Collections.Immutable.ImmutableSortedSet+Node", tree_node, kPart},
    {"System.Collections.Immutable.ImmutableSortedDictionary", tree},
    {"System.Collections.Immutable.ImmutableSortedDictionary+Node",
     {follow("_left"), item_if(IsSet, "_left", "_value", "_key"), follow("_right")}, kPart},
    {"System.Collections.Immutable.ImmutableDictionary", tree, kWhole, kPairs},
    {"System.Collections.Immutable.ImmutableDictionary+HashBucket", bucket, kPart},
    {"System.Collections.Immutable.ImmutableHashSet", tree},
    {"System.Collections.Immutable.ImmutableHashSet+HashBucket", bucket, kPart},
    {"System.Collections.Immutable.SortedInt32KeyNode", {follow("_left"), follow("_value"), follow("_right")}, kPart},
    {"System.Collections.Immutable.ImmutableStack", {item_if(IsSet, "_tail", "_head"), follow("_tail")}},
    {"System.Collections.Immutable.ImmutableQueue", {follow("_forwards"), follow("_backwards")}},

    {well_known::kWeakTable, {entries("_container._entries", First, "_container._firstFreeEntry")}},
    {"System.Runtime.CompilerServices.ConditionalWeakTable+Entry",
     {item_if(IsLiveHandle, well_known::kWeakTableEntryHandle, "")}, kPart},
    {"System.Text.StringBuilder", {follow("m_ChunkPrevious"), elements("m_ChunkChars", First, "m_ChunkLength")}},
    {"System.IO.MemoryStream", {elements("_buffer", First, "_length")}},
    {well_known::kDelegate, {elements(well_known::kDelegateInvocationList, First, "_invocationCount")}},
    {"System.Threading.Channels.Channel", {follow("_items")}},
    {"Microsoft.Extensions.Caching.Memory.MemoryCache", {follow("_entries"), follow("_coherentState")}},
    {"Microsoft.Extensions.Caching.Memory.MemoryCache+CoherentState",
     {follow("_entries"), follow("_stringEntries"), follow("_nonStringEntries")}, kPart},
    {"System.Threading.CancellationTokenSource", {follow("_registrations.Callbacks")}},
    {"System.Threading.CancellationTokenSource+CallbackNode",
     {item(well_known::kRegistrationState, well_known::kRegistrationCallback), follow("Next")}, kPart},
    {"System.Threading.TimerQueue", {follow("_shortTimers"), follow("_longTimers")}},
    {well_known::kTimer, {item(well_known::kTimerState, well_known::kTimerCallback), follow("_next")}, kPart},
    {"System.Threading.SemaphoreSlim", {follow("m_asyncHead")}},
    {"System.Threading.SemaphoreSlim+TaskNode", {item(well_known::kTaskContinuation), follow("Next")}, kPart},
    {"System.Threading.ThreadLocal", {follow("_linkedSlot._next")}},
    {"System.Threading.ThreadLocal+LinkedSlot", {item("_value"), follow("_next")}, kPart},
  };
  // clang-format on
}

}  // namespace

std::span<const ItemRule> item_rules() {
  static const std::vector<ItemRule> kRows = item_rule_rows();
  return kRows;
}

const ItemRule& array_rule() {
  static const ItemRule kRule{{}, {elements("")}};
  return kRule;
}

std::string_view wrapped_value_field(std::string_view type) {
  return type == "Microsoft.Extensions.Caching.Memory.CacheEntry" ? "_value" : "";
}

}  // namespace heaproot
