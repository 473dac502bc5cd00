// What long work needs from its caller: threads to run on, and a callback for progress.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <string_view>

namespace heaproot {

struct Work {
  unsigned threads = 1;
  /// Gets the stage and the share of it that is done, from 0 to 1, on the thread that started the work. May be empty,
  /// and may throw to stop the work.
  std::function<void(std::string_view stage, double share)> on_progress;
  /// For work that reports no progress, or must end cleanly. May be empty, and is called from any thread.
  std::function<bool()> should_cancel;

  bool is_cancelled() const { return should_cancel && should_cancel(); }
  void report(std::string_view stage, double share) const {
    if (on_progress) on_progress(stage, share);
  }

  /// Runs `task(index, worker)` for each index below `count`, where `worker` < `threads` identifies the thread.
  /// An exception in any task is rethrown here, after the other threads have stopped.
  void for_each(std::string_view stage, size_t count, const std::function<void(size_t, unsigned)>& task) const;
  /// Starts `task` on a thread of its own, or with only one thread, runs it when its result is asked for.
  template <typename Task>
  auto meanwhile(Task task) const {
    return std::async(threads > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred,
                      std::move(task));
  }
  /// Runs `task(first, end, worker)` for pieces of the indices below `count`, for work that takes nanoseconds an index.
  /// It reports no progress.
  void for_ranges(size_t count, const std::function<void(size_t, size_t, unsigned)>& task) const;
};

}  // namespace heaproot
