#include "analysis/traces/allocations.h"

#include <algorithm>

#include "analysis/traces/event_names.h"
#include "analysis/type_pattern.h"
#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"

namespace heaproot {
namespace {

size_t blamed_frame(const std::vector<FrameId>& frames, const FrameNames& names) {
  std::optional<size_t> innermost_method;
  for (size_t index = frames.size(); index-- > 0;) {
    if (!names.is_method(frames[index])) continue;
    if (!is_framework_name(names[frames[index]])) return index;
    if (!innermost_method) innermost_method = index;
  }
  return innermost_method.value_or(frames.size() - 1);
}

AllocatedType name_stacks(const std::string& utf16_name, const traces::AllocationSamples::Type& sampled,
                          const traces::StackTable& table, FrameNames& names) {
  AllocatedType type{.event_name = utf16_to_utf8(as_bytes(utf16_name)),
                     .large_object_bytes = sampled.large_object_bytes};
  type.name = type.event_name.empty() ? "[unnamed type]" : respell_event_name(type.event_name);
  // In the order of their ids, so that the frames get the same numbers on every run.
  const std::map<traces::StackId, Weight> ordered(sampled.stacks.begin(), sampled.stacks.end());
  WeightedStacks merged;
  for (const auto& [stack, weight] : ordered) {
    merged[names.resolve(table, stack)] += weight;
    type.weight += weight;
  }
  for (const auto& [frames, weight] : merged) type.stacks.push_back({frames, weight, blamed_frame(frames, names)});
  std::ranges::stable_sort(type.stacks, std::greater(), [](const AllocatingStack& one) { return one.weight.amount; });
  return type;
}

WeightedStacks stacks_ending_in_types(const std::vector<AllocatedType>& types, FrameNames& names) {
  WeightedStacks stacks;
  for (const AllocatedType& type : types) {
    const FrameId leaf = names.add("new " + type.name, FrameKind::AllocatedType);
    for (AllocatingStack stack : type.stacks) {
      stack.frames.push_back(leaf);
      stacks[std::move(stack.frames)] += stack.weight;
    }
  }
  return stacks;
}

}  // namespace

Result<Allocations> read_allocations(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::AllocationSamples>(input, work));
  const traces::AllocationSamples& samples = trace.history;
  Allocations found{std::move(trace.subject), samples.is_randomized()};
  std::map<std::string, const traces::AllocationSamples::Type*> by_name;
  for (const auto& [name, sampled] : samples.types()) by_name[name] = &sampled;
  WeightedStacks all;
  for (const auto& [name, sampled] : by_name) {
    const AllocatedType& type =
        found.types.emplace_back(name_stacks(name, *sampled, samples.stack_table(), found.names));
    for (const AllocatingStack& stack : type.stacks) all[stack.frames] += stack.weight;
  }
  std::ranges::stable_sort(found.types, std::greater(), [](const AllocatedType& one) { return one.weight.amount; });
  std::ranges::move(naming_warnings(all, found.names), std::back_inserter(found.trace.warnings));
  return found;
}

Result<AllocationRanking> rank_allocations(const TraceInput& input, const AllocationQuery& query, const Work& work) {
  HR_TRY(found, read_allocations(input, work));
  std::vector<AllocatedType> types = std::exchange(found.types, {});
  AllocationRanking ranking{.listed = std::move(found), .pattern = query.pattern, .has_samples = !types.empty()};
  if (!query.pattern.empty()) {
    const TypePattern pattern(query.pattern);
    std::erase_if(types, [&](const AllocatedType& type) { return !pattern.matches(type.name); });
  }
  if (types.empty()) return ranking;

  ranking.type_count = types.size();
  for (const AllocatedType& type : types) ranking.total += type.weight;
  ranking.heaviest_type = types.front().name;
  ranking.heaviest_bytes = types.front().weight.amount;
  if (query.with_profile) ranking.profile = stacks_ending_in_types(types, ranking.listed.names);
  std::ranges::move(query.types.of(types), std::back_inserter(ranking.listed.types));
  return ranking;
}

}  // namespace heaproot
