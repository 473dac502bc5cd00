#include "reports/traces/allocating_stacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// Enough to tell the uses of a helper method apart, while a line still fits a terminal.
constexpr size_t kCallersInLine = 2;

/// "Type.Method" without namespaces.
std::string short_frame_name(const FrameNames& names, FrameId frame) {
  const std::string_view name = names[frame];
  size_t dot = name.rfind('.');
  if (!names.is_method(frame) || dot == std::string_view::npos || dot == 0) return std::string(name);
  if (name[dot - 1] == '.') --dot;  // A constructor is ".ctor".
  return short_type_name(name.substr(0, dot)) + std::string(name.substr(dot));
}

std::string allocating_stack_line(const BlamedStack& stack, const FrameNames& names) {
  std::string line = names[stack.frames[stack.blamed]];
  for (size_t step = 1; step <= std::min(stack.blamed, kCallersInLine); ++step)
    line += " <- " + short_frame_name(names, stack.frames[stack.blamed - step]);
  if (stack.blamed < stack.acting && names.is_method(stack.frames[stack.acting]))
    line += " (in " + short_frame_name(names, stack.frames[stack.acting]) + ')';
  return line;
}

}  // namespace

Json allocating_stacks_json(const ProfileGroup& type, const FrameNames& names, size_t most, StackAmount amount) {
  Json stacks = Json::array();
  for (const BlamedStack& stack : Page{.limit = most}.of(type.stacks)) {
    Json frames = Json::array();
    for (size_t index = stack.frames.size(); index-- > 0;) frames.push_back(names[stack.frames[index]]);
    Json& row = stacks.emplace_back(Json{{"method", names[stack.frames[stack.blamed]]}});
    if (amount == StackAmount::Size) row["bytes"] = stack.weight.amount;
    if (amount == StackAmount::Time) row["total_ms"] = static_cast<double>(stack.weight.amount) / 1e6;
    row[amount == StackAmount::Size ? "samples" : "count"] = stack.weight.samples;
    row["frames"] = std::move(frames);
  }
  return stacks;
}

std::vector<std::string> allocating_stack_lines(const ProfileGroup& type, const FrameNames& names, size_t most) {
  // Writing a line is slow, so stacks that differ only in callers that a line leaves out are merged first.
  std::map<std::vector<FrameId>, std::pair<const BlamedStack*, Bytes>> alike;
  for (const BlamedStack& stack : type.stacks) {
    const auto outermost_shown = static_cast<ptrdiff_t>(stack.blamed - std::min(stack.blamed, kCallersInLine));
    auto& [example, bytes] = alike[{stack.frames.begin() + outermost_shown, stack.frames.end()}];
    example = &stack;
    bytes += stack.weight.amount;
  }
  std::map<std::string, Bytes> by_line;
  for (const auto& [frames, group] : alike) by_line[allocating_stack_line(*group.first, names)] += group.second;
  std::vector<std::pair<std::string, Bytes>> ranked(by_line.begin(), by_line.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& line) { return line.second; });

  std::vector<std::string> lines;
  for (const auto& [line, bytes] : Page{.limit = most}.of(ranked)) {
    const std::string share = format_share(static_cast<double>(bytes), static_cast<double>(type.weight.amount));
    lines.push_back(fmt::format("{:>4}  {}", share, line));
  }
  return lines;
}

}  // namespace heaproot
