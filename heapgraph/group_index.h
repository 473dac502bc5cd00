// Numbers sorted into numbered groups, such as the references to each object: 4 bytes a group and 4 a member.
#pragma once

#include <numeric>

#include "base/bulk_array.h"
#include "base/memory_need.h"

namespace heaproot {

class GroupIndex {
 public:
  /// `list(add)` calls `add(group, member)` for at most `most_members` members, and is itself called twice. A group
  /// gets its members in the reverse of that order.
  template <typename List>
  GroupIndex(size_t groups, size_t most_members, List list) {
    require_memory((groups + most_members) * sizeof(uint32_t));
    start_ = BulkArray<uint32_t>(groups + 1);
    list([&](size_t group, uint32_t) { ++start_[group]; });
    std::inclusive_scan(start_.begin(), start_.end(), start_.begin());
    members_ = BulkArray<uint32_t>(start_.back());
    list([&](size_t group, uint32_t member) { members_[--start_[group]] = member; });
  }

  size_t group_count() const { return start_.size() - 1; }
  std::span<const uint32_t> operator[](size_t group) const {
    return {members_.data() + start_[group], members_.data() + start_[group + 1]};
  }
  Bytes memory_bytes() const { return (start_.size() + members_.size()) * sizeof(uint32_t); }

 private:
  BulkArray<uint32_t> start_;
  BulkArray<uint32_t> members_;
};

}  // namespace heaproot
