// The last few results of long work on a heap, so that the next page of an answer comes at once.
#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

#include "base/result.h"

namespace heaproot {

/// Any number of threads may use it. Two that want the same missing result both build it.
class RecentResults {
 public:
  /// `build` returns a Result<T>. `key` says what kind of result it is, and all that it depends on.
  template <typename T, typename Build>
  Result<std::shared_ptr<const T>> get(const std::string& key, Build build) const {
    if (const std::shared_ptr<const void> known = find(key)) return std::static_pointer_cast<const T>(known);
    HR_TRY(built, build());
    auto kept = std::make_shared<const T>(std::move(built));
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(key, kept);
    if (entries_.size() > kMost) entries_.pop_back();
    return kept;
  }

  /// Null if there is none.
  std::shared_ptr<const void> find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto known = std::ranges::find(entries_, key, &Entry::first);
    if (known == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, known);
    return known->second;
  }

 private:
  static constexpr size_t kMost = 12;
  using Entry = std::pair<std::string, std::shared_ptr<const void>>;

  mutable std::mutex mutex_;
  /// The latest first.
  mutable std::list<Entry> entries_;
};

}  // namespace heaproot
