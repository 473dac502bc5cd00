// Takes snapshots of a process over time, and reports what grows.
#pragma once

#include <chrono>
#include <functional>

#include "reports/queries/queries.h"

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
  Bytes smallest = 100'000;
};

/// Takes one snapshot at once. Ends after `count` of them, when the process does, or when `should_stop` says so.
/// `show` gets a report for each snapshot. It deletes no file but those that it wrote.
Result<Report> watch_process(const WatchQuery& query, const QueryOptions& options,
                             const std::function<void(const Report&)>& show, const std::function<bool()>& should_stop);

}  // namespace heaproot
