#include "reports/traces/allocations.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"
#include "reports/traces/event_names.h"
#include "traces/runtime_payloads.h"

namespace heaproot {
namespace {

constexpr size_t kCallersInLine = 2;

/// "Type.Method" without namespaces.
std::string short_method_name(std::string_view name) {
  size_t dot = name.rfind('.');
  if (name.starts_with('[') || dot == std::string_view::npos || dot == 0) return std::string(name);
  if (name[dot - 1] == '.') --dot;  // A constructor is ".ctor".
  return short_type_name(name.substr(0, dot)) + std::string(name.substr(dot));
}

struct SampledType {
  Bytes large_object_bytes = 0;
  std::unordered_map<traces::StackId, Weight> stacks;
};

/// By name, which stays UTF-16 until the end.
using SampledTypes = std::unordered_map<std::string, SampledType>;

struct Tally {
  const traces::EventType* event_type = nullptr;
  SampledTypes::value_type* type = nullptr;
  Weight* weight = nullptr;
};

struct AllocationState {
  static bool wants(const traces::EventType& type) {
    return type.meaning == traces::Meaning::AllocationTick || type.meaning == traces::Meaning::AllocationSampled ||
           traces::StackTable::names_code(type);
  }

  void add(const traces::Event& event) {
    if (traces::StackTable::names_code(*event.type)) return table.learn(event);
    const std::optional<traces::AllocationSample> sample = traces::read_allocation(event);
    if (!sample) return;
    const traces::StackId stack = table.intern(event);
    if (stack >= latest.size()) latest.resize(stack + 1);
    Tally& tally = latest[stack];
    if (tally.event_type != event.type || tally.type->first != as_text(sample->type_name)) {
      SampledTypes& types = event.type->meaning == traces::Meaning::AllocationTick ? ticks : randomized;
      auto& type = *types.try_emplace(std::string(as_text(sample->type_name))).first;
      tally = {event.type, &type, &type.second.stacks[stack]};
    }
    *tally.weight += {sample->bytes, 1};
    if (sample->large) tally.type->second.large_object_bytes += sample->bytes;
    ++samples;
  }

  uint64_t amount() const { return samples; }

  traces::StackTable table;
  SampledTypes ticks;
  SampledTypes randomized;
  uint64_t samples = 0;
  /// By stack, where its latest sample went. Most stacks allocate one type, so this saves two look-ups.
  std::vector<Tally> latest;
};

AllocatedType name_stacks(const std::string& utf16_name, const SampledType& sampled, const traces::StackTable& table,
                          FrameNames& names) {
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
  for (const auto& [frames, weight] : merged) type.stacks.push_back({frames, weight});
  std::ranges::stable_sort(type.stacks, std::greater(), [](const AllocatingStack& one) { return one.weight.amount; });
  return type;
}

}  // namespace

size_t Allocations::blamed_frame(const AllocatingStack& stack) const {
  std::optional<size_t> innermost_method;
  for (size_t index = stack.frames.size(); index-- > 0;) {
    const std::string& name = names[stack.frames[index]];
    if (name.starts_with('[')) continue;
    if (!is_framework_name(name)) return index;
    if (!innermost_method) innermost_method = index;
  }
  return innermost_method.value_or(stack.frames.size() - 1);
}

Json Allocations::stack_json(const AllocatingStack& stack) const {
  Json frames = Json::array();
  for (size_t index = stack.frames.size(); index-- > 0;) frames.push_back(names[stack.frames[index]]);
  return {{"method", names[stack.frames[blamed_frame(stack)]]},
          {"bytes", stack.weight.amount},
          {"samples", stack.weight.samples},
          {"frames", std::move(frames)}};
}

std::string Allocations::stack_line(const AllocatingStack& stack) const {
  const size_t blamed = blamed_frame(stack);
  std::string line = names[stack.frames[blamed]];
  for (size_t step = 1; step <= std::min(blamed, kCallersInLine); ++step)
    line += " <- " + short_method_name(names[stack.frames[blamed - step]]);
  const std::string& innermost = names[stack.frames.back()];
  if (blamed + 1 < stack.frames.size() && !innermost.starts_with('['))
    line += " (in " + short_method_name(innermost) + ')';
  return line;
}

std::vector<std::pair<std::string, Bytes>> Allocations::stack_lines(const AllocatedType& type, size_t most) const {
  std::map<std::string, Bytes> merged;
  // Stacks that differ only beyond the line are merged first, since making a line is slow.
  std::map<std::vector<FrameId>, std::pair<const AllocatingStack*, Bytes>> alike;
  for (const AllocatingStack& stack : type.stacks) {
    const size_t blamed = blamed_frame(stack);
    auto& [example, bytes] = alike[{
        stack.frames.begin() + static_cast<ptrdiff_t>(blamed - std::min(blamed, kCallersInLine)), stack.frames.end()}];
    example = &stack;
    bytes += stack.weight.amount;
  }
  for (const auto& [frames, group] : alike) merged[stack_line(*group.first)] += group.second;
  std::vector<std::pair<std::string, Bytes>> lines(merged.begin(), merged.end());
  std::ranges::stable_sort(lines, std::greater(), [](const auto& line) { return line.second; });
  lines.resize(std::min(lines.size(), most));
  return lines;
}

Result<Allocations> read_allocations(const TraceInput& input, const Work& work) {
  HR_TRY(trace, analyse_process<AllocationState>(input, work));
  const AllocationState& state = trace.state;
  Allocations found{static_cast<const TraceSubject&>(trace), state.ticks.empty() && !state.randomized.empty()};
  std::map<std::string, const SampledType*> by_name;
  for (const auto& [name, sampled] : found.randomized ? state.randomized : state.ticks) by_name[name] = &sampled;
  WeightedStacks all;
  for (const auto& [name, sampled] : by_name) {
    const AllocatedType& type = found.types.emplace_back(name_stacks(name, *sampled, state.table, found.names));
    for (const AllocatingStack& stack : type.stacks) all[stack.frames] += stack.weight;
  }
  std::ranges::stable_sort(found.types, std::greater(), [](const AllocatedType& one) { return one.weight.amount; });
  std::ranges::move(naming_warnings(all, found.names), std::back_inserter(found.warnings));
  return found;
}

}  // namespace heaproot
