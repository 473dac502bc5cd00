// `trace collect` and `collect --via ipc`: files made over the runtime's diagnostics channel.
#pragma once

#include "analysis/analysis_options.h"
#include "analysis/traces/recorded_trace.h"
#include "reports/report.h"
#include "traces/ipc/session.h"

namespace heaproot {

/// Writes the session's stream to `output` as it comes, so that a kill leaves a trace that can be read. Only its owner
/// can read the file, since events may hold secrets. `tell` is called when the recording has begun.
Result<RecordedTrace> record_trace(const traces::SessionOptions& session, const std::string& output, const Work& work,
                                   const std::function<void(const std::string&)>& tell);

/// As `write_snapshot` of "pid:N", but from a temporary dump that the process writes of itself.
Result<Report> collect_by_ipc(uint32_t pid, const std::string& output, std::optional<uint64_t> sample,
                              const AnalysisOptions& options, const std::function<bool()>& interrupted);

}  // namespace heaproot
