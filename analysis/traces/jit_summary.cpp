#include "analysis/traces/jit_summary.h"

#include <algorithm>

#include "analysis/traces/event_names.h"

namespace heaproot {
namespace {

void add_compilation(const traces::Compilation& one, JitTotals& totals) {
  ++totals.methods;
  totals.ms += traces::to_ms(one.duration);
  totals.il_bytes += one.il_bytes;
  totals.native_bytes += one.method.code.size();
}

}  // namespace

Result<JitSummary> summarize_jit(const TraceInput& input, Page slowest, const Work& work) {
  HR_TRY(trace, read_process_trace<traces::JitHistory>(input, work));
  std::vector<traces::Compilation> compilations = trace.history.take_compilations();
  JitSummary summary{std::move(trace.subject)};
  for (const traces::Compilation& one : compilations) {
    add_compilation(one, summary.total);
    add_compilation(one, summary.tiers[one.tier()]);
    summary.progress.push_back({one.start + one.duration, summary.total.ms});
  }
  std::ranges::stable_sort(compilations, std::greater(), &traces::Compilation::duration);
  for (traces::Compilation& one : slowest.of(compilations)) {
    one.method.name = respell_event_name(one.method.name);
    summary.slowest.push_back(std::move(one));
  }
  summary.quicker = compilations.size() - std::min(compilations.size(), slowest.end());
  return summary;
}

}  // namespace heaproot
