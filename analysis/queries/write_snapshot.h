// Saves a heap, without its values, as a snapshot, a .gcdump, a profile or a database: `convert` and `collect`.
#pragma once

#include <optional>
#include <string>

#include "analysis/analysis_options.h"
#include "heapgraph/memory_account.h"

namespace heaproot {

enum class SnapshotFormat : uint8_t { Hrsnap, Hrindex, Gcdump, Sqlite, Pprof };

struct SnapshotRequest {
  /// Its extension chooses the format.
  std::string output;
  /// About how many objects to keep. The rest are folded.
  std::optional<uint64_t> sample;
};

struct WrittenSnapshot {
  std::string output;
  SnapshotFormat format = SnapshotFormat::Hrsnap;
  Bytes file_bytes = 0;
  /// Of the whole heap, garbage included.
  uint64_t objects = 0;
  Bytes bytes = 0;
  bool sampled = false;
  uint64_t kept_objects = 0;
  /// The longest that the process was stopped, if the heap came from one that runs.
  std::optional<double> pause_ms;
  /// Whether the pause was timed from outside, and so may have been shorter.
  bool pause_is_upper_bound = false;
  Warnings warnings;
  std::optional<MemoryAccount> memory;
};

/// Fails unless `output` ends in a format that can be written, in a folder that exists. Call it before any long work.
Status check_snapshot_output(const std::string& output);

/// `input` is a file or "pid:N". It is read afresh, whatever `options.cache` holds.
Result<WrittenSnapshot> write_snapshot(const std::string& input, const SnapshotRequest& request,
                                       const AnalysisOptions& options);

}  // namespace heaproot
