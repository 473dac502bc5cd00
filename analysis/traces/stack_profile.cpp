#include "analysis/traces/stack_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/traces/event_names.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"

namespace heaproot {
namespace {

size_t acting_frame(const std::vector<FrameId>& frames, const FrameNames& names) {
  size_t acting = frames.size() - 1;
  while (acting > 0 && names[frames[acting]].starts_with(well_known::kExceptionDispatcher)) --acting;
  return acting;
}

size_t blamed_frame(std::span<const FrameId> frames, const FrameNames& names) {
  std::optional<size_t> innermost_method;
  for (size_t index = frames.size(); index-- > 0;) {
    if (!names.is_method(frames[index])) continue;
    if (!is_framework_name(names[frames[index]])) return index;
    if (!innermost_method) innermost_method = index;
  }
  return innermost_method.value_or(frames.size() - 1);
}

}  // namespace

ProfileGroup group_stacks(std::string name, const traces::StackWeights& weights, const traces::StackTable& table,
                          FrameNames& names) {
  ProfileGroup group{std::move(name)};
  // In the order of their ids, so that the frames get the same numbers on every run.
  const std::map<traces::StackId, Weight> ordered(weights.begin(), weights.end());
  WeightedStacks merged;
  for (const auto& [stack, weight] : ordered) {
    merged[names.resolve(table, stack)] += weight;
    group.weight += weight;
  }
  for (const auto& [frames, weight] : merged) {
    const size_t acting = acting_frame(frames, names);
    group.stacks.push_back({frames, weight, acting, blamed_frame(std::span(frames).first(acting + 1), names)});
  }
  sort_heaviest_first(group.stacks);
  return group;
}

FrameId FrameNames::add(std::string_view name, FrameKind kind) {
  const auto [entry, is_new] = ids_.try_emplace(std::string(name), static_cast<FrameId>(names_.size()));
  if (is_new) {
    names_.emplace_back(name);
    kinds_.push_back(kind);
  }
  return entry->second;
}

std::vector<FrameId> FrameNames::resolve(const traces::StackTable& table, traces::StackId stack) {
  std::vector<FrameId> frames;
  for (const std::string_view name : table.frames(stack)) {
    const auto [entry, is_new] = resolved_.try_emplace(name.data());
    if (is_new) {
      entry->second = traces::StackTable::is_method(name) ? add(respell_event_name(name), FrameKind::Method)
                                                          : add(name.empty() ? "[unknown]" : name, FrameKind::Unnamed);
    }
    if (is_method(entry->second) || frames.empty() || frames.back() != entry->second) frames.push_back(entry->second);
  }
  if (frames.empty()) frames.push_back(add("[no stack]", FrameKind::NoStack));
  std::ranges::reverse(frames);
  return frames;
}

Warnings naming_warnings(const WeightedStacks& stacks, const FrameNames& names) {
  // Every trace has some such samples. Only a majority points to a fault of the recording.
  constexpr double kWarningShare = 0.5;
  double all = 0;
  double unnamed = 0;
  double stackless = 0;
  for (const auto& [frames, weight] : stacks) {
    const auto samples = static_cast<double>(weight.samples);
    all += samples;
    if (names.kind(frames.front()) == FrameKind::NoStack) {
      stackless += samples;
    } else if (std::ranges::none_of(frames, [&](FrameId frame) { return names.is_method(frame); })) {
      unnamed += samples;
    }
  }
  if (unnamed > kWarningShare * all) {
    return {{"missing_names",
             fmt::format("{} of the samples have no method's name: the trace lacks the rundown that ends a recording",
                         format_share(unnamed, all))}};
  }
  if (stackless > kWarningShare * all)
    return {{"no_stacks", fmt::format("{} of the samples have no stack", format_share(stackless, all)), false}};
  return {};
}

std::vector<CallNode> call_tree(const WeightedStacks& stacks, double smallest_share) {
  // The stacks are sorted, so of the nodes so far, a stack can share only those on the path of the stack before it.
  std::vector<CallNode> nodes(1);
  std::vector<uint32_t> path = {0};
  for (const auto& [frames, weight] : stacks) {
    uint32_t depth = 1;
    while (depth < path.size() && depth <= frames.size() && nodes[path[depth]].frame == frames[depth - 1]) ++depth;
    for (path.resize(depth); depth <= frames.size(); ++depth) {
      nodes.push_back({path.back(), depth, frames[depth - 1]});
      path.push_back(static_cast<uint32_t>(nodes.size() - 1));
    }
    for (const uint32_t node : path) nodes[node].total += weight.amount;
    nodes[path.back()].self += weight.amount;
  }

  std::unordered_map<uint32_t, std::vector<uint32_t>> children;
  for (uint32_t node = 1; node < nodes.size(); ++node) {
    if (static_cast<double>(nodes[node].total) >= smallest_share * static_cast<double>(nodes[0].total))
      children[nodes[node].parent].push_back(node);
  }
  std::vector<CallNode> ordered;
  std::vector<uint32_t> to_visit = {0};
  while (!to_visit.empty()) {
    const uint32_t node = to_visit.back();
    to_visit.pop_back();
    std::vector<uint32_t>& below = children[node];
    std::ranges::stable_sort(below, {}, [&](uint32_t child) { return nodes[child].total; });
    for (const uint32_t child : below) nodes[child].parent = static_cast<uint32_t>(ordered.size());
    to_visit.insert(to_visit.end(), below.begin(), below.end());
    ordered.push_back(nodes[node]);
  }
  return ordered;
}

}  // namespace heaproot
