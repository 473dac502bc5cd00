#include "monitor/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reports/queries/snapshot_view.h"
#include "traces/growing_file.h"
#include "traces/ipc/runtime_dump.h"
#include "traces/nettrace/nettrace_reader.h"

namespace heaproot {

Result<RecordedTrace> record_trace(const traces::SessionOptions& session, const std::string& output, const Work& work,
                                   const std::function<void(const std::string&)>& tell) {
  HR_TRY(running, traces::Session::start(session));
  HR_TRY(file, GrowingFile::create(output));
  const double seconds = std::chrono::duration<double>(session.duration.value_or(std::chrono::seconds(0))).count();
  tell(fmt::format("recording process {}{}; Ctrl-C ends the recording", session.pid,
                   session.duration ? fmt::format(" for {:g} s", seconds) : ""));

  // The stream is parsed on its way, which costs little and tells whether it is whole.
  const auto start = std::chrono::steady_clock::now();
  Status written;
  Bytes size = 0;
  const auto copy = [&](ByteBuffer out) -> size_t {
    const size_t count = written ? running.read(out) : 0;
    if (count > 0) written = file.append(out.first(count));
    size += count;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (seconds > 0) work.report("Recording", std::min(elapsed.count() / seconds, 1.0));
    return count;
  };
  EventInventory inventory;
  Result<traces::TraceFacts> facts = traces::read_nettrace(copy, inventory);
  // Even what heaproot cannot read is worth keeping.
  if (!facts || facts->cut_off) {
    for (std::vector<uint8_t> rest(kMiB); copy(rest) > 0;) continue;
  }
  HR_CHECK(written);
  if (!facts) return tl::unexpected(facts.error());

  return RecordedTrace{.trace = {.path = output,
                                 .facts = std::move(*facts),
                                 .pid = session.pid,
                                 .warnings = inventory.silent_provider_warnings(session.providers)},
                       .file_bytes = size,
                       .process_ended = running.ended_by_itself(),
                       .providers = session.providers,
                       .meanings = inventory.meanings()};
}

Result<Report> collect_by_ipc(uint32_t pid, const std::string& output, std::optional<uint64_t> sample,
                              const AnalysisOptions& options, const std::function<bool()>& interrupted) {
  HR_CHECK(check_snapshot_output(output));
  if (options.input.capture.max_pause)
    return fail(ErrorCode::Usage, "--max-pause cannot be kept with --via ipc: a dump cannot be called off");
  options.input.work.report("Waiting for the dump", 0);
  HR_TRY(dump, traces::RuntimeDump::request(pid));
  if (interrupted()) return fail(ErrorCode::Io, "interrupted; the temporary dump has been removed");
  HR_TRY(written, write_snapshot(dump->path(), {output, sample}, options));
  written.pause_ms = dump->pause_ms();
  written.pause_is_upper_bound = true;
  return snapshot_report("collect", written);
}

}  // namespace heaproot
