// Weighted call stacks with named frames, and the views and exports that allocations and samples share.
#pragma once

#include <unordered_map>

#include "reports/traces/trace_queries.h"
#include "traces/stack_table.h"

namespace heaproot {

using FrameId = uint32_t;

/// Gives each distinct name a number.
class FrameNames {
 public:
  static constexpr std::string_view kUnnamed = "[unknown]";
  static constexpr std::string_view kNoStack = "[no stack]";

  FrameId add(std::string_view name);
  const std::string& operator[](FrameId frame) const { return names_[frame]; }
  size_t size() const { return names_.size(); }

  /// Outermost first, and never empty. A run of frames that have no method's name becomes one.
  std::vector<FrameId> resolve(const traces::StackTable& table, traces::StackId stack);

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, FrameId> ids_;
  /// By the address of a name in the table, which saves respelling it.
  std::unordered_map<const char*, FrameId> resolved_;
};

struct Weight {
  /// Bytes or samples.
  uint64_t amount = 0;
  uint64_t samples = 0;

  Weight& operator+=(const Weight& other) {
    amount += other.amount;
    samples += other.samples;
    return *this;
  }
};

/// By frames, outermost first.
using WeightedStacks = std::map<std::vector<FrameId>, Weight>;

/// A warning if much of the weight lies in stacks without a single method's name.
Warnings naming_warnings(const WeightedStacks& stacks, const FrameNames& names);

struct CallNode {
  /// An earlier node. The first is the top, with no frame, and its own parent.
  uint32_t parent = 0;
  uint32_t depth = 0;
  FrameId frame = 0;
  uint64_t total = 0;
  uint64_t self = 0;
};

/// In preorder, the heaviest child first. Nodes lighter than `smallest_share` of the top are left out.
std::vector<CallNode> call_tree(const WeightedStacks& stacks, double smallest_share);

/// `scale` turns an amount into `unit`.
TreeFigure flame_graph(std::string title, const WeightedStacks& stacks, const FrameNames& names, Unit unit,
                       double scale);

/// Folded stacks hold whole amounts, and speedscope's the amounts times `scale`, in `unit`.
Status write_stack_exports(const StackExports& exports, const WeightedStacks& stacks, const FrameNames& names,
                           Unit unit, double scale, Report& report);

}  // namespace heaproot
