// The gate: may this build ship? Its answer is a pass, a leak, or that it cannot tell.
#pragma once

#include "analysis/gate/judgement.h"

namespace heaproot {

struct GateQuery {
  Budget budget;
  /// If not empty, a new file for a budget that admits this run, by which the run is then judged.
  std::string draft_file;
};

/// Heaps of one process, oldest first.
struct SeriesInputs {
  /// Empty unless there may be several series.
  std::string name;
  std::vector<std::string> paths;
  /// Whether garbage was collected just before each.
  bool collected = false;
};

struct JudgedSeries {
  SeriesInputs inputs;
  /// Shared, so that a copy's `judgement` still points into it.
  std::shared_ptr<const HeapSeries> heaps;
  Judgement judgement;
};

struct GateAnswer {
  enum class Draft : uint8_t { NotAsked, Written, RunIncomplete };

  /// What the run was judged by, which is the draft if one was written.
  Budget budget;
  Draft draft = Draft::NotAsked;
  /// Why some or all of the heaps were never judged.
  Warnings unjudged;
  std::vector<JudgedSeries> series;

  /// Every reason why it cannot tell: `unjudged`, and what is incomplete in each series.
  Warnings obstacles() const;
  /// A leak in a sound series stands, whatever happened to the others.
  Outcome outcome() const;
};

/// Fails if the draft would replace a file. Call it before any long work.
Status check_gate_query(const GateQuery& query);

/// Whether one heap is enough, because no limit is about growth.
bool needs_one_heap(const Budget& budget);

/// `obstacles` are reasons that are known already why there can be no verdict. A heap that cannot be read is another,
/// and no error.
Result<GateAnswer> run_gate(const std::vector<SeriesInputs>& inputs, const GateQuery& query, const Warnings& obstacles,
                            const AnalysisOptions& options);

}  // namespace heaproot
