// A whole profile as a picture or a file: a flame graph, folded stacks, or speedscope's format.
#pragma once

#include <string>

#include "analysis/traces/stack_profile.h"
#include "reports/report.h"

namespace heaproot {

/// `scale` turns a stack's amount into `unit`.
TreeFigure flame_graph(std::string title, const WeightedStacks& stacks, const FrameNames& names, Unit unit,
                       double scale);

/// The same for groups, each of which becomes a frame beneath its stacks.
template <typename Group>
TreeFigure flame_graph_of_groups(std::string title, const std::vector<Group>& groups, FrameNames names, Unit unit,
                                 double scale) {
  WeightedStacks stacks;
  for (const ProfileGroup& group : groups) {
    for (BlamedStack stack : group.stacks) {
      stack.frames.push_back(names.add(group.name, FrameKind::AllocatedType));
      stacks[std::move(stack.frames)] += stack.weight;
    }
  }
  return flame_graph(std::move(title), stacks, names, unit, scale);
}

/// Files to write besides the report. An empty name writes none.
struct StackExports {
  std::string speedscope;
  std::string folded;

  bool any() const { return !speedscope.empty() || !folded.empty(); }
};

/// Writes the files and says so in `report`. Folded stacks hold the amounts themselves, which are whole numbers, and
/// speedscope's file holds them times `scale`, in `unit`.
Status write_stack_exports(const StackExports& exports, const WeightedStacks& stacks, const FrameNames& names,
                           Unit unit, double scale, Report& report);

}  // namespace heaproot
