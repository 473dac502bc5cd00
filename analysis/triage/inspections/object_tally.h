// A tally sums up objects that have something in common, such as a type or an owner path, and keeps one as an example.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "heapgraph/heap_graph.h"

namespace heaproot {

/// The most examples in a finding's evidence, so that several findings fit on a screen.
inline constexpr size_t kMostExamples = 5;
/// What is less than one part in this many of the whole is left out of the evidence, where it would only distract.
inline constexpr uint64_t kSmallestPartInEvidence = 100;

struct ObjectTally {
  uint64_t count = 0;
  Bytes bytes = 0;
  /// The one with the lowest address, whatever the order in which they were added.
  NodeId example = kNoNode;

  void add(NodeId node, uint64_t more, Bytes size) {
    count += more;
    bytes += size;
    example = std::min(example, node);
  }
};

/// The entries of `tallies`, the one with the most of `measure` first.
template <typename Key>
std::vector<std::pair<Key, ObjectTally>> largest_first(const std::map<Key, ObjectTally>& tallies,
                                                       uint64_t ObjectTally::* measure) {
  std::vector<std::pair<Key, ObjectTally>> sorted(tallies.begin(), tallies.end());
  std::ranges::stable_sort(sorted, std::greater(), [&](const auto& entry) { return entry.second.*measure; });
  return sorted;
}

/// "3,000 Shop.Order" for each of the commonest names.
std::vector<std::string> commonest(const std::map<std::string, ObjectTally>& tallies);

}  // namespace heaproot
