#include "reports/traces/stack_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"
#include "reports/traces/event_names.h"

namespace heaproot {
namespace {

constexpr size_t kMostFlameNodes = 6000;

std::string folded_text(const WeightedStacks& stacks, const FrameNames& names) {
  std::string text;
  for (const auto& [frames, weight] : stacks) {
    for (const FrameId frame : frames) {
      std::string name = printable(names[frame]);
      std::ranges::replace(name, ';', ':');
      text += name + ';';
    }
    text.back() = ' ';
    text += fmt::format("{}\n", weight.amount);
  }
  return text;
}

std::string speedscope_text(const WeightedStacks& stacks, const FrameNames& names, Unit unit, double scale,
                            const std::string& title) {
  Json frames = Json::array();
  for (FrameId frame = 0; frame < names.size(); ++frame) frames.push_back({{"name", names[frame]}});
  Json samples = Json::array();
  Json weights = Json::array();
  double total = 0;
  for (const auto& [stack, weight] : stacks) {
    samples.push_back(stack);
    weights.push_back(static_cast<double>(weight.amount) * scale);
    total += weights.back().get<double>();
  }
  const Json profile = {{"type", "sampled"},
                        {"name", title},
                        {"unit", unit == Unit::Size ? "bytes" : "milliseconds"},
                        {"startValue", 0},
                        {"endValue", total},
                        {"samples", std::move(samples)},
                        {"weights", std::move(weights)}};
  // speedscope recognises the format by this address, and does not fetch it.
  const Json file = {{"$schema", "https://www.speedscope.app/file-format-schema.json"},
                     {"exporter", "heaproot"},
                     {"name", title},
                     {"shared", {{"frames", std::move(frames)}}},
                     {"profiles", Json::array({profile})}};
  return file.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

FrameId FrameNames::add(std::string_view name) {
  const auto [entry, is_new] = ids_.try_emplace(std::string(name), static_cast<FrameId>(names_.size()));
  if (is_new) names_.emplace_back(name);
  return entry->second;
}

std::vector<FrameId> FrameNames::resolve(const traces::StackTable& table, traces::StackId stack) {
  std::vector<FrameId> frames;
  for (const std::string_view name : table.frames(stack)) {
    const bool is_method = !name.empty() && !name.starts_with('[');
    const auto [entry, is_new] = resolved_.try_emplace(name.data());
    if (is_new) entry->second = is_method ? add(respell_event_name(name)) : add(name.empty() ? kUnnamed : name);
    if (is_method || frames.empty() || frames.back() != entry->second) frames.push_back(entry->second);
  }
  if (frames.empty()) frames.push_back(add(kNoStack));
  std::ranges::reverse(frames);
  return frames;
}

Warnings naming_warnings(const WeightedStacks& stacks, const FrameNames& names) {
  double all = 0;
  double unnamed = 0;
  double stackless = 0;
  for (const auto& [frames, weight] : stacks) {
    const auto samples = static_cast<double>(weight.samples);
    all += samples;
    if (names[frames.front()] == FrameNames::kNoStack) {
      stackless += samples;
    } else if (std::ranges::all_of(frames, [&](FrameId frame) { return names[frame].starts_with('['); })) {
      unnamed += samples;
    }
  }
  if (2 * unnamed > all) {
    return {{"missing_names",
             fmt::format("{} of the samples have no method's name: the trace lacks the rundown that ends a recording",
                         format_share(unnamed, all))}};
  }
  if (2 * stackless > all)
    return {{"no_stacks", fmt::format("{} of the samples have no stack", format_share(stackless, all)), false}};
  return {};
}

std::vector<CallNode> call_tree(const WeightedStacks& stacks, double smallest_share) {
  // The stacks are sorted, so each shares with the one before all that it shares with any before.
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

TreeFigure flame_graph(std::string title, const WeightedStacks& stacks, const FrameNames& names, Unit unit,
                       double scale) {
  double share = 0.0005;
  std::vector<CallNode> nodes = call_tree(stacks, share);
  while (nodes.size() > kMostFlameNodes) nodes = call_tree(stacks, share *= 2);
  TreeFigure figure{std::move(title), unit};
  for (const CallNode& node : nodes)
    figure.nodes.push_back(
        {node.parent, node.depth == 0 ? "all" : names[node.frame], static_cast<double>(node.total) * scale});
  return figure;
}

Status write_stack_exports(const StackExports& exports, const WeightedStacks& stacks, const FrameNames& names,
                           Unit unit, double scale, Report& report) {
  const auto write = [&](const std::string& path, const std::string& text) -> Status {
    HR_CHECK(replace_file(path, as_bytes(text), static_cast<std::filesystem::perms>(0666)));
    report.blocks.emplace_back(Paragraph{fmt::format("Wrote {}.", path)});
    return {};
  };
  if (!exports.folded.empty()) HR_CHECK(write(exports.folded, folded_text(stacks, names)));
  if (!exports.speedscope.empty())
    HR_CHECK(write(exports.speedscope, speedscope_text(stacks, names, unit, scale, report.command)));
  return {};
}

}  // namespace heaproot
