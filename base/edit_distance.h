// How far a mistyped name is from a real one.
#pragma once

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

namespace heaproot {

/// The fewest letters to add, drop or replace. O(both lengths multiplied).
inline size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    size_t diagonal = row[0]++;
    for (size_t index = 1; index < row.size(); ++index) {
      const size_t replaced = diagonal + static_cast<size_t>(letter != right[index - 1]);
      diagonal = std::exchange(row[index], std::min({row[index] + 1, row[index - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace heaproot
