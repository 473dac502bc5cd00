// The two ways of driving a program through rounds, and what they share.
#pragma once

#include <filesystem>

#include "base/private_folder.h"
#include "monitor/child_process.h"
#include "monitor/soak.h"

namespace heaproot {

/// Why a run ended early.
using Obstacle = std::optional<Warning>;

class SoakRun {
 public:
  SoakRun(const SoakQuery& given, const AnalysisOptions& options, const SoakHooks& hooks, std::filesystem::path folder)
      : query(given), options_(options), hooks_(hooks), folder_(std::move(folder)) {}

  /// Adds a snapshot of `pid` to `series[index]`.
  Obstacle capture(uint32_t pid, size_t index);

  /// Judges the snapshots so far, and says so if the doubts are of a kind that more rounds could settle. With
  /// `confirm_small_leaks`, so are leaks that are small enough to be a buffer which is about to be emptied.
  bool needs_more_rounds(bool confirm_small_leaks) const;

  /// Asks `done` until it says so. Gives up on an interrupt, or after the timeout, saying that `what` took too long.
  Obstacle wait_until(const std::string& what, const std::function<bool()>& done, bool with_timeout = true) const;

  std::string trace_path() const { return (folder_ / "survivors.nettrace").string(); }

  const SoakQuery& query;
  std::vector<SeriesInputs> series;
  double longest_pause_ms = 0;

 private:
  const AnalysisOptions& options_;
  const SoakHooks& hooks_;
  std::filesystem::path folder_;
};

/// Both fail only if the program cannot be started or attached to.
Result<Obstacle> run_action_rounds(SoakRun& run);
Result<Obstacle> run_checkpoint_rounds(SoakRun& run);

}  // namespace heaproot
