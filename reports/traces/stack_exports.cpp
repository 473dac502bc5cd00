#include "reports/traces/stack_exports.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/file.h"
#include "base/text.h"

namespace heaproot {
namespace {

/// A narrower frame is less than a pixel wide.
constexpr double kSmallestFlameShare = 0.0005;
/// Keeps the page quick to draw. The smallest share is doubled until no more nodes than this remain.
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

TreeFigure flame_graph(std::string title, const WeightedStacks& stacks, const FrameNames& names, Unit unit,
                       double scale) {
  double share = kSmallestFlameShare;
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
