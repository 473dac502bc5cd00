// A profile is a set of call stacks with named frames, each with the weight of its samples. Allocations and the samples
// of threads both come to one.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "traces/allocation_samples.h"
#include "traces/stack_table.h"

namespace heaproot {

using traces::Weight;
using FrameId = uint32_t;

enum class FrameKind : uint8_t {
  Method,
  /// Code of which at most the module is known.
  Unnamed,
  /// The only frame of a sample that has no stack.
  NoStack,
  /// Added beneath a stack, to show what it allocated.
  AllocatedType,
};

/// Gives each distinct name a number.
class FrameNames {
 public:
  FrameId add(std::string_view name, FrameKind kind);
  const std::string& operator[](FrameId frame) const { return names_[frame]; }
  FrameKind kind(FrameId frame) const { return kinds_[frame]; }
  bool is_method(FrameId frame) const { return kind(frame) == FrameKind::Method; }
  size_t size() const { return names_.size(); }

  /// Outermost first, and never empty. Unnamed frames that follow each other in one module become one. Every call must
  /// pass the same table.
  std::vector<FrameId> resolve(const traces::StackTable& table, traces::StackId stack);

 private:
  std::vector<std::string> names_;
  std::vector<FrameKind> kinds_;
  std::unordered_map<std::string, FrameId> ids_;
  /// By the address of a name in the table, so that each is respelt once.
  std::unordered_map<const char*, FrameId> resolved_;
};

struct BlamedStack {
  /// Outermost first, and never empty.
  std::vector<FrameId> frames;
  Weight weight;
  /// The position in `frames` of the code that did it: the innermost frame, but for the runtime's handling of a throw.
  size_t acting = 0;
  /// Of the code to look at. From `acting` outwards, the first method outside the framework, or else the first method,
  /// or else `acting`.
  size_t blamed = 0;
};

/// What some stacks have in common, such as a type or a lock.
struct ProfileGroup {
  std::string name;
  Weight weight;
  /// Heaviest first.
  std::vector<BlamedStack> stacks;
};

ProfileGroup group_stacks(std::string name, const traces::StackWeights& weights, const traces::StackTable& table,
                          FrameNames& names);

/// By frames, outermost first.
using WeightedStacks = std::map<std::vector<FrameId>, Weight>;

/// A warning if most samples have no stack, or a stack without a single method's name.
Warnings naming_warnings(const WeightedStacks& stacks, const FrameNames& names);

template <typename Group>
Warnings naming_warnings(const std::vector<Group>& groups, const FrameNames& names) {
  WeightedStacks all;
  for (const ProfileGroup& group : groups) {
    for (const BlamedStack& stack : group.stacks) all[stack.frames] += stack.weight;
  }
  return naming_warnings(all, names);
}

template <typename Group>
void sort_heaviest_first(std::vector<Group>& groups) {
  std::ranges::stable_sort(groups, std::greater(), [](const Group& one) { return one.weight.amount; });
}

struct CallNode {
  /// An earlier node. The first is the top, which has no frame and is its own parent.
  uint32_t parent = 0;
  uint32_t depth = 0;
  FrameId frame = 0;
  uint64_t total = 0;
  uint64_t self = 0;
};

/// In preorder, the heaviest child first. Nodes lighter than `smallest_share` of the top are left out.
std::vector<CallNode> call_tree(const WeightedStacks& stacks, double smallest_share);

}  // namespace heaproot
