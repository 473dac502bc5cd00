// Hands items from a thread that must not wait to one that may be slow.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>

namespace heaproot {

template <typename Item>
class BoundedQueue {
 public:
  struct Batch {
    std::deque<Item> items;
    /// How many were dropped since the batch before.
    uint64_t dropped = 0;
    bool is_last = false;
  };

  explicit BoundedQueue(size_t capacity) : capacity_(capacity) {}

  /// Never waits. If the queue is full, its oldest item is dropped.
  void push(Item item) {
    const std::lock_guard lock(mutex_);
    if (waiting_.items.size() == capacity_) {
      waiting_.items.pop_front();
      ++waiting_.dropped;
    }
    waiting_.items.push_back(std::move(item));
    changed_.notify_one();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    waiting_.is_last = true;
    changed_.notify_one();
  }

  /// Takes all waiting items. With `wait`, it first waits until there is one or the queue is closed.
  Batch take(bool wait = true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !wait || !waiting_.items.empty() || waiting_.is_last; });
    return std::exchange(waiting_, {.is_last = waiting_.is_last});
  }

 private:
  size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Batch waiting_;
};

}  // namespace heaproot
