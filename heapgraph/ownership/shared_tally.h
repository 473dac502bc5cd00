// Counts the references from one owner path to objects that another path owns. A densely linked heap has millions of
// such pairs, so they are sorted once, at the end.
#pragma once

#include "heapgraph/ownership/ownership_tree.h"

namespace heaproot {

class SharedTally {
 public:
  /// `count` references of `path`'s last step lead to objects of `type` that `owner` has.
  void add(OwnerPathId path, OwnerPathId owner, NameId type, uint64_t count) {
    const Key key{path, owner, type};
    Entry& entry =
        recent_[((uint64_t{path} << 40 ^ uint64_t{owner} << 20 ^ type) * 0x9E3779B97F4A7C15) >> (64 - kRecentBits)];
    if (entry.key != key) evict(std::exchange(entry, {key}));
    entry.count += count;
  }

  /// Moves the counts of the first and of the last heap into the paths' `shared`, which must be empty.
  static void move_into(std::array<SharedTally, 2>& ends, std::vector<OwnerPath>& paths);

 private:
  static constexpr unsigned kRecentBits = 12;

  struct Key {
    OwnerPathId path = kTopPath;
    OwnerPathId owner = kTopPath;
    NameId type = 0;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    Key key;
    uint64_t count = 0;
  };

  void evict(const Entry& entry);
  void merge_equal();

  std::vector<Entry> recent_{size_t{1} << kRecentBits};
  /// Sorted and distinct up to `merged_`.
  std::vector<Entry> entries_;
  size_t merged_ = 0;
};

}  // namespace heaproot
