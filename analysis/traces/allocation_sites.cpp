#include "analysis/traces/allocation_sites.h"

#include <algorithm>

#include "analysis/traces/event_names.h"
#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"

namespace heaproot {
namespace {

using FoundObjects = std::vector<std::pair<traces::SampledObject, NodeId>>;

/// Tells a sample that has died from an object of its type that took its place.
bool has_size(const traces::SampledObject& object, Bytes size) {
  constexpr Bytes kMostPadding = 15;
  return object.size == 0 || (size <= object.size && object.size - size <= kMostPadding);
}

/// Of the moments, the one at which most samples lie where the heap has an object of their type and size. Empty unless
/// that is most of its samples, since a string may lie anywhere by chance.
FoundObjects find_in_heap(const traces::SurvivorHistory& history, const HeapGraph& graph) {
  std::map<std::pair<uint32_t, TypeId>, bool> same_types;
  const auto is_same_type = [&](uint32_t sampled, NodeId node) {
    const auto [entry, is_new] = same_types.try_emplace({sampled, graph.node_types[node]});
    if (is_new) {
      const std::string name = respell_event_name(utf16_to_utf8(as_bytes(history.type_name(sampled))));
      entry->second = type_match_key(name) == type_match_key(graph.type_of(node).name);
    }
    return entry->second;
  };
  FoundObjects best;
  for (const traces::SurvivorHistory::Moment& moment : history.moments()) {
    FoundObjects found;
    size_t misses = 0;
    size_t misses_before_last_find = 0;
    for (const traces::SampledObject& object : moment) {
      const NodeId node = graph.node_at(object.address);
      if (node == kNoNode || graph.address_of(node) != object.address || !is_same_type(object.type, node) ||
          !has_size(object, graph.sizes[node])) {
        ++misses;
        continue;
      }
      found.emplace_back(object, node);
      misses_before_last_find = misses;
    }
    // The samples are in the order of time, and the last may be younger than the heap.
    if (found.size() > best.size() && found.size() >= 4 * misses_before_last_find) best = std::move(found);
  }
  return best;
}

}  // namespace

AllocationIndex::AllocationIndex(Allocations allocations, traces::SurvivorHistory history)
    : history_(std::move(history)), allocations_(std::move(allocations)) {
  for (size_t type = 0; type < allocations_.types.size(); ++type)
    by_match_key_.emplace(type_match_key(allocations_.types[type].name), type);
}

Result<AllocationIndex> AllocationIndex::read(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::SurvivorHistory>(input, work));
  Allocations allocations = trace.history.follows_objects() && trace.history.collections() > 0
                                ? surviving_allocations(std::move(trace.subject), trace.history)
                                : all_allocations(std::move(trace.subject), trace.history.samples());
  return AllocationIndex(std::move(allocations), std::move(trace.history));
}

std::vector<SampledTypeMatch> AllocationIndex::match_types(std::span<const std::string> held_types) const {
  const SiteEvidence evidence = allocations_.untested_bytes ? SiteEvidence::SurvivingType : SiteEvidence::Type;
  std::vector<SampledTypeMatch> matches;
  for (const std::string& name : held_types) {
    const auto found = by_match_key_.find(type_match_key(name));
    if (found != by_match_key_.end()) matches.push_back({name, allocations_.types[found->second], evidence});
  }
  std::ranges::stable_partition(matches, [](const SampledTypeMatch& match) { return !is_framework_name(match.name); });
  return matches;
}

std::vector<std::vector<SampledTypeMatch>> AllocationIndex::match_objects(const AssignedHeap& last,
                                                                          const OwnershipTree& tree,
                                                                          std::span<const GrowthRoot> roots) {
  std::map<OwnerPathId, size_t> root_at;
  for (size_t index = 0; index < roots.size(); ++index) {
    root_at[roots[index].blamed] = index;
    for (const OwnerPathId source : roots[index].sources) root_at[source] = index;
  }
  std::vector<std::map<std::string, std::vector<traces::SampledObject>>> owned(roots.size());
  for (const auto& [object, node] : find_in_heap(history_, last.graph)) {
    OwnerPathId path = last.owner_paths[node];
    while (path != kTopPath && !root_at.contains(path)) path = tree.paths[path].parent;
    if (path != kTopPath) owned[root_at[path]][last.graph.type_of(node).name].push_back(object);
  }
  std::vector<std::vector<SampledTypeMatch>> matches(roots.size());
  for (size_t index = 0; index < roots.size(); ++index) {
    for (const auto& [name, objects] : owned[index]) {
      for (AllocatedType& type : types_of_objects(objects, history_, allocations_.names))
        matches[index].push_back({name, std::move(type), SiteEvidence::OwnObjects});
    }
    std::ranges::stable_sort(matches[index], std::greater(),
                             [](const SampledTypeMatch& match) { return match.type.weight.amount; });
  }
  return matches;
}

}  // namespace heaproot
