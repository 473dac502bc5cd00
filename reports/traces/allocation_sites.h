// Joins a trace to an answer about the heap: which code allocates the types that a growth root or a finding holds.
#pragma once

#include "reports/traces/allocations.h"

namespace heaproot {

/// Gives each entry of `report.result[list]` that has `types[].name` its `allocations`, and the item that shows it a
/// few lines. That item is in a numbered list, and is named as the entry's `name` or `subject`.
void add_allocation_sites(const Allocations& allocations, const std::string& list, Report& report);

/// Runs `query` and does the above if there is a `trace`, which is read first, so that a wrong file fails at once.
Result<Report> with_allocation_sites(const std::optional<TraceInput>& trace, const std::string& list, const Work& work,
                                     const std::function<Result<Report>()>& query);

}  // namespace heaproot
