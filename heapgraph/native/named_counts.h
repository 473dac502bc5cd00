// Adds things up by name.
#pragma once

#include <algorithm>
#include <map>

#include "heapgraph/memory_account.h"

namespace heaproot {

class NamedCounter {
 public:
  void add(const std::string& name, uint64_t count, Bytes bytes = 0) {
    NamedCount& group = groups_.try_emplace(name, NamedCount{name}).first->second;
    group.count += count;
    group.bytes += bytes;
  }

  /// By `measure`, and then by name.
  std::vector<NamedCount> largest_first(uint64_t NamedCount::* measure) const {
    std::vector<NamedCount> sorted;
    for (const auto& [name, group] : groups_) sorted.push_back(group);
    std::ranges::stable_sort(sorted, std::greater(), measure);
    return sorted;
  }

 private:
  std::map<std::string, NamedCount> groups_;
};

}  // namespace heaproot
