#include "heapgraph/builder/count_rules.h"

#include <algorithm>

#include "dumpreader/base/cursor.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

using Formula = CountRule::Formula;

struct KnownCount {
  std::string_view type;
  Formula formula;
  std::array<std::string_view, 3> fields;
};

constexpr std::array kKnownCounts = {
    KnownCount{"System.Collections.Generic.List", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.Dictionary", Formula::Difference, {"_count", "_freeCount"}},
    KnownCount{"System.Collections.Generic.HashSet", Formula::Difference, {"_count", "_freeCount"}},
    KnownCount{"System.Collections.Generic.OrderedDictionary", Formula::Plain, {"_count"}},
    KnownCount{"System.Collections.Generic.Queue", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.Stack", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.Deque", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.PriorityQueue", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.SortedList", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Generic.SortedSet", Formula::Plain, {"count"}},
    KnownCount{"System.Collections.Generic.LinkedList", Formula::Plain, {"count"}},
    KnownCount{"System.Collections.ArrayList", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Hashtable", Formula::Plain, {"_count"}},
    KnownCount{"System.Collections.Queue", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Stack", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.SortedList", Formula::Plain, {"_size"}},
    KnownCount{"System.Collections.Immutable.ImmutableDictionary", Formula::Plain, {"_count"}},
    KnownCount{"System.Collections.Immutable.ImmutableList+Node", Formula::OneUnlessZero, {"_count"}},
    KnownCount{"System.Collections.Immutable.ImmutableHashSet", Formula::Plain, {"_count"}},
    KnownCount{"System.Collections.Immutable.ImmutableSortedDictionary", Formula::Plain, {"_count"}},
    KnownCount{"System.Collections.Concurrent.ConcurrentBag+WorkStealingQueue",
               Formula::Difference,
               {"_addTakeCount", "_stealCount"}},
    KnownCount{"System.Collections.Concurrent.ConcurrentQueueSegment",
               Formula::QueueSegment,
               {"_headAndTail.Tail", "_headAndTail.Head", "_slotsMask"}},
    KnownCount{"System.IO.MemoryStream", Formula::Plain, {"_length"}},
    KnownCount{"System.Text.StringBuilder", Formula::Plain, {"m_ChunkLength"}},
};

CountRule resolve(const KnownCount& known, const TypeInfo& type) {
  CountRule rule{known.formula};
  for (size_t index = 0; index < known.fields.size() && !known.fields[index].empty(); ++index) {
    const auto field = std::ranges::find(type.value_fields, known.fields[index], &ValueField::path);
    if (field == type.value_fields.end() || field->offset + 4 > type.base_size) return {};
    rule.offsets[index] = field->offset;
  }
  return rule;
}

}  // namespace

uint32_t CountRule::apply(const uint8_t* object) const {
  const auto field = [&](size_t index) { return load<uint32_t>(object + offsets[index]); };
  uint32_t count = field(0);
  if (formula == Formula::OneUnlessZero) return std::min(count, 1U);
  if (formula != Formula::Plain) count -= field(1);
  if (formula == Formula::QueueSegment) count &= 2 * field(2) + 1;
  return count > INT32_MAX ? 0 : count;  // Caught in the middle of an update.
}

CountRule count_rule_for(const TypeInfo& type) {
  std::vector<std::string> lineage = type.base_types;
  lineage.push_back(type.name);
  for (const std::string& name : lineage) {
    const auto* known = std::ranges::find(kKnownCounts, without_arguments(name), &KnownCount::type);
    if (known != kKnownCounts.end()) return resolve(*known, type);
  }
  return {};
}

}  // namespace heaproot
