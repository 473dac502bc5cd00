// Takes snapshots of a process over time, and reports what grows.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>

#include "analysis/queries/diff.h"
#include "analysis/queries/write_snapshot.h"

namespace heaproot {

/// A size of the resident set, or a share of the limit of the process's cgroup.
struct MemoryThreshold {
  Bytes bytes = 0;
  double share = 0;
};

struct WatchQuery {
  uint32_t pid = 0;
  /// At least one of these two.
  std::optional<std::chrono::microseconds> interval;
  std::optional<MemoryThreshold> threshold;
  std::string folder = ".";
  size_t keep = 5;
  size_t count = SIZE_MAX;
  std::optional<uint64_t> sample;
  /// Of each diff.
  Bytes smallest = 100'000;
  Page page;
};

enum class WatchTrigger : uint8_t { Start, Interval, Threshold };
enum class WatchEnd : uint8_t { Count, Interrupt, Exit };

struct WatchedSnapshot {
  WrittenSnapshot written;
  WatchTrigger trigger = WatchTrigger::Start;
  std::time_t taken_at = 0;
};

struct WatchAnswer {
  uint32_t pid = 0;
  WatchEnd ended_by = WatchEnd::Count;
  bool process_lives = true;
  size_t taken = 0;
  size_t failed = 0;
  /// Oldest first.
  std::vector<WatchedSnapshot> kept;
  /// Of the kept snapshots, if there are two or more.
  std::optional<DiffAnswer> diff;
};

struct WatchHooks {
  /// After each snapshot, which is then the last of those that are kept.
  std::function<void(const WatchAnswer&)> on_snapshot;
  std::function<void(const WatchAnswer&, const Error&)> on_failed_snapshot;
  std::function<bool()> should_stop;
};

/// Takes one snapshot at once. Ends after `count` of them, when the process does, or when `should_stop` says so.
/// It deletes no file but those that it wrote.
Result<WatchAnswer> watch_process(const WatchQuery& query, const AnalysisOptions& options, const WatchHooks& hooks);

}  // namespace heaproot
