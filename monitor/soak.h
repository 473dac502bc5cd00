// Runs a program through rounds of work, takes a snapshot after each, and puts the series through the gate.
#pragma once

#include <chrono>
#include <functional>

#include "analysis/gate/gate.h"

namespace heaproot {

struct SoakQuery {
  GateQuery gate;
  /// One of these two.
  std::optional<uint32_t> pid;
  std::vector<std::string> command;
  /// Which of the .NET processes that `command` starts to capture. Empty for the only one.
  std::string process_name;
  /// A round is a run of `action`, then a wait of `interval`. With neither, the program's checkpoints end the rounds.
  std::string action;
  std::optional<std::chrono::microseconds> interval;
  /// Run until it succeeds, before the first round.
  std::string ready;
  std::optional<size_t> warmup;
  std::optional<size_t> rounds;
  /// While the gate cannot tell and more rounds could settle it, they are added up to this many in all. Unless given,
  /// three times `rounds`. Checkpoints end when the program does.
  std::optional<size_t> most_rounds;
  /// For the program to become ready, for each action, and between checkpoints.
  std::chrono::microseconds timeout = std::chrono::minutes(10);
  /// In which to make the folder for the snapshots.
  std::string snapshot_parent = ".";
  bool keep_snapshots = false;
  std::optional<uint64_t> sample;
  /// Whether to record survivors from the first snapshot to the last. Not with checkpoints.
  bool trace = false;
};

struct SoakAnswer {
  GateAnswer gate;
  /// The snapshots that were kept, and their folder.
  std::vector<std::string> snapshots;
  std::string folder;
  double longest_pause_ms = 0;
  /// Empty unless one was recorded and kept.
  std::string trace;
};

struct SoakHooks {
  /// Gets a line after each round.
  std::function<void(const std::string&)> tell;
  std::function<bool()> should_stop;
};

/// What goes wrong once the program runs makes the verdict inconclusive. Every process that was started has ended
/// when it returns, and a process that was given by its id runs on.
Result<SoakAnswer> run_soak(const SoakQuery& query, const AnalysisOptions& options, const SoakHooks& hooks);

}  // namespace heaproot
