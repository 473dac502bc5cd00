// The gate: may this build ship? Its answer is a pass, a leak, or that it cannot tell.
#pragma once

#include "analysis/gate/budget.h"
#include "reports/queries/queries.h"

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

/// Fails if the draft would replace a file. Call it before any long work.
Status check_gate_query(const GateQuery& query);

/// Whether one heap is enough, because no limit is about growth.
bool needs_one_heap(const Budget& budget);

/// `obstacles` are reasons that are known already why there can be no verdict. A heap that cannot be read is another,
/// and no error.
Result<Report> gate_report(const std::string& command, const std::vector<SeriesInputs>& inputs, const GateQuery& query,
                           const Warnings& obstacles, const QueryOptions& options);

}  // namespace heaproot
