#include "analysis/traces/allocations.h"

#include <algorithm>

#include "analysis/traces/event_names.h"
#include "analysis/type_pattern.h"
#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

Result<Allocations> read_survivors(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::SurvivorHistory>(input, work));
  if (trace.history.follows_objects()) return surviving_allocations(std::move(trace.subject), trace.history);
  return fail(ErrorCode::Usage, input.path + " does not say which objects survived its collections",
              {{"Record that.", "heaproot trace collect -p PID --profile survivors -o app.nettrace"}});
}

WeightedStacks stacks_ending_in_types(const std::vector<AllocatedType>& types, FrameNames& names) {
  WeightedStacks stacks;
  for (const AllocatedType& type : types) {
    const FrameId leaf = names.add("new " + type.name, FrameKind::AllocatedType);
    for (BlamedStack stack : type.stacks) {
      stack.frames.push_back(leaf);
      stacks[std::move(stack.frames)] += stack.weight;
    }
  }
  return stacks;
}

}  // namespace

std::vector<AllocatedType> name_types(const std::map<std::string, traces::StackWeights>& sampled,
                                      const traces::StackTable& table, FrameNames& names) {
  std::vector<AllocatedType> types;
  for (const auto& [utf16_name, stacks] : sampled) {
    const std::string name = utf16_to_utf8(as_bytes(utf16_name));
    types.push_back(
        {group_stacks(name.empty() ? "[unnamed type]" : respell_event_name(name), stacks, table, names), name});
  }
  sort_heaviest_first(types);
  return types;
}

Result<Allocations> read_allocations(const TraceInput& input, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::AllocationSamples>(input, work));
  return all_allocations(std::move(trace.subject), trace.history);
}

Allocations all_allocations(TraceSubject subject, const traces::AllocationSamples& samples) {
  Allocations found{std::move(subject), samples.is_randomized()};
  std::map<std::string, traces::StackWeights> by_name;
  std::map<std::string, Bytes> large;
  for (const auto& [name, sampled] : samples.types()) {
    by_name[name] = sampled.stacks;
    large[utf16_to_utf8(as_bytes(name))] = sampled.large_object_bytes;
  }
  found.types = name_types(by_name, samples.stack_table(), found.names);
  for (AllocatedType& type : found.types) type.large_object_bytes = large[type.event_name];
  std::ranges::move(naming_warnings(found.types, found.names), std::back_inserter(found.trace.warnings));
  return found;
}

std::vector<AllocatedType> types_of_objects(std::span<const traces::SampledObject> objects,
                                            const traces::SurvivorHistory& history, FrameNames& names) {
  std::map<std::string, traces::StackWeights> by_name;
  for (const traces::SampledObject& object : objects)
    by_name[history.type_name(object.type)][object.stack] += {object.bytes, 1};
  return name_types(by_name, history.samples().stack_table(), names);
}

Allocations surviving_allocations(TraceSubject subject, const traces::SurvivorHistory& history) {
  Allocations found{std::move(subject)};
  std::vector<traces::SampledObject> objects = history.moments().back();
  found.randomized = !objects.empty() && objects.front().is_random;
  found.untested_bytes = 0;
  for (const traces::SampledObject& object : objects) *found.untested_bytes += object.has_survived ? 0 : object.bytes;
  std::erase_if(objects, [](const traces::SampledObject& object) { return !object.has_survived; });
  found.types = types_of_objects(objects, history, found.names);
  std::ranges::move(naming_warnings(found.types, found.names), std::back_inserter(found.trace.warnings));
  return found;
}

Result<AllocationRanking> rank_allocations(const TraceInput& input, const AllocationQuery& query, const Work& work) {
  HR_TRY(found, query.survivors ? read_survivors(input, work) : read_allocations(input, work));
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
