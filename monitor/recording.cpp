#include "monitor/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "reports/queries/snapshot_view.h"
#include "reports/traces/trace_report.h"
#include "traces/growing_file.h"
#include "traces/ipc/runtime_dump.h"
#include "traces/nettrace/nettrace_reader.h"

namespace heaproot {
namespace {

/// Wants no event, and notes which kinds the trace has.
class KindsSink final : public traces::EventSink {
 public:
  bool wants(const traces::EventType& type) override {
    meanings.push_back(type.meaning);
    providers.push_back(ascii_lowercase(type.provider));
    return false;
  }
  void on_event(const traces::Event& /*event*/) override {}

  std::vector<traces::Meaning> meanings;
  std::vector<std::string> providers;
};

void add_next_steps(const KindsSink& kinds, const std::string& output, Report& report) {
  const auto offer = [&](traces::Meaning meaning, const char* reason, const char* command) {
    if (std::ranges::count(kinds.meanings, meaning) > 0)
      report.hints.push_back({reason, command_line({"trace", command, output})});
  };
  offer(traces::Meaning::AllocationTick, "See which code allocates.", "alloc");
  offer(traces::Meaning::GcStart, "See what collections cost.", "gc");
  offer(traces::Meaning::ThreadSample, "See where the time goes.", "stacks");
  if (report.hints.empty()) report.hints.push_back({"List the events.", command_line({"trace", "events", output})});
}

Json providers_json(const std::vector<traces::Provider>& providers, const KindsSink& kinds, Report& report) {
  Json list = Json::array();
  for (const traces::Provider& provider : providers) {
    list.push_back(
        {{"name", provider.name}, {"keywords", format_address(provider.keywords)}, {"level", provider.level}});
    // The runtime accepts any name, since an EventSource may be created later.
    const bool is_built_in =
        provider.name.starts_with("Microsoft-Windows-DotNET") || provider.name.ends_with("TplEventSource");
    if (!is_built_in && std::ranges::count(kinds.providers, ascii_lowercase(provider.name)) == 0)
      report.add_warnings(
          {{"silent_provider", fmt::format("no event came from {}; is it spelt right?", provider.name), false}});
  }
  return list;
}

}  // namespace

Result<Report> record_trace(const traces::SessionOptions& session, const std::string& output,
                            const QueryOptions& options, const std::function<void(const std::string&)>& tell) {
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
    if (seconds > 0) options.input.work.report("Recording", std::min(elapsed.count() / seconds, 1.0));
    return count;
  };
  KindsSink kinds;
  Result<traces::TraceFacts> facts = traces::read_nettrace(copy, kinds);
  // Even what heaproot cannot read is worth keeping.
  if (!facts || facts->cut_off) {
    for (std::vector<uint8_t> rest(kMiB); copy(rest) > 0;) continue;
  }
  HR_CHECK(written);
  if (!facts) return tl::unexpected(facts.error());

  Report report = start_trace_report("trace collect", {*facts, session.pid});
  add_next_steps(kinds, output, report);
  const Json row = {{"output", output},
                    {"file_bytes", size},
                    {"events", facts->events},
                    {"lost_events", facts->lost_events},
                    {"process_ended", running.ended_by_itself()}};
  report.result.update(row);
  Json providers = providers_json(session.providers, kinds, report);
  report.result["providers"] = std::move(providers);
  report.records = {{"output", "file_bytes", "events", "lost_events", "process_ended"}, Json::array({row})};
  report.summary =
      fmt::format("Wrote {} ({}): {} in {}, {} lost{}.", output, format_bytes(size),
                  format_count(facts->events, "event"), format_ms(traces::to_ms(facts->duration)),
                  format_count(facts->lost_events), running.ended_by_itself() ? "; the process has ended" : "");
  report.blocks.emplace_back(Paragraph{report.summary});
  return report;
}

Result<Report> collect_by_ipc(uint32_t pid, const std::string& output, std::optional<uint64_t> sample,
                              const QueryOptions& options, const std::function<bool()>& interrupted) {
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
