#include "heapgraph/ownership/shared_tally.h"

#include <algorithm>

namespace heaproot {

void SharedTally::evict(const Entry& entry) {
  constexpr size_t kFewestToMerge = 1 << 16;
  if (entry.key.owner == kTopPath) return;
  entries_.push_back(entry);
  if (entries_.size() > 2 * merged_ + kFewestToMerge) merge_equal();
}

void SharedTally::merge_equal() {
  const auto fresh = entries_.begin() + static_cast<ptrdiff_t>(merged_);
  std::ranges::sort(fresh, entries_.end(), {}, &Entry::key);
  std::ranges::inplace_merge(entries_, fresh, {}, &Entry::key);
  merged_ = 0;
  for (const Entry entry : entries_) {
    if (merged_ > 0 && entries_[merged_ - 1].key == entry.key) {
      entries_[merged_ - 1].count += entry.count;
    } else {
      entries_[merged_++] = entry;
    }
  }
  entries_.resize(merged_);
}

void SharedTally::move_into(std::array<SharedTally, 2>& ends, std::vector<OwnerPath>& paths) {
  for (SharedTally& tally : ends) {
    for (Entry& entry : tally.recent_) tally.evict(std::exchange(entry, {}));
    tally.merge_equal();
  }
  // In ascending order, each is added at the end of its list.
  std::array<std::span<const Entry>, 2> left = {ends[0].entries_, ends[1].entries_};
  while (!left[0].empty() || !left[1].empty()) {
    const size_t end = left[0].empty() || (!left[1].empty() && left[1].front().key < left[0].front().key) ? 1 : 0;
    const auto& [key, count] = left[end].front();
    paths[key.path].add_shared(key.owner, {&key.type, 1}, end == 0 ? BeforeAfter{count, 0} : BeforeAfter{0, count});
    left[end] = left[end].subspan(1);
  }
  ends = {};
}

}  // namespace heaproot
