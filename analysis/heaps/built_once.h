// A value that is worked out when it is first asked for, by whichever thread asks first.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

namespace heaproot {

template <typename T>
class BuiltOnce {
 public:
  /// Other threads wait while `build` runs. If it throws, the next caller tries again. Once built, it takes no lock.
  template <typename Build>
  const T& get(Build build) const {
    if (const T* built = if_built()) return *built;
    const std::lock_guard lock(mutex_);
    if (!value_) built_.store(&value_.emplace(build()), std::memory_order_release);
    return *value_;
  }

  /// Null until it is built. Never waits.
  const T* if_built() const { return built_.load(std::memory_order_acquire); }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
  mutable std::atomic<const T*> built_ = nullptr;
};

}  // namespace heaproot
