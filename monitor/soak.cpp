#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "analysis/queries/write_snapshot.h"
#include "base/text.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"
#include "monitor/soak_rounds.h"
#include "monitor/soak_view.h"

namespace heaproot {

Obstacle SoakRun::capture(uint32_t pid, size_t index) {
  SeriesInputs& own = series[index];
  const std::string file = fmt::format("{}round-{:02}.hrsnap",
                                       own.name.empty() ? "" : fmt::format("series-{}-", index + 1), own.paths.size());
  const std::string path = (folder_ / file).string();
  const Result<WrittenSnapshot> written = write_snapshot(fmt::format("pid:{}", pid), {path, query.sample}, options_);
  if (!written && !process_start_time(pid))
    return Warning{"target_ended", fmt::format("process {} ended before the last snapshot", pid)};
  if (!written)
    return Warning{std::string(code_name(written.error().code)), written.error().message, true, written.error().hints};

  const double pause = written->pause_ms.value();
  longest_pause_ms = std::max(longest_pause_ms, pause);
  hooks_.tell(fmt::format("{}{}: snapshot after a pause of {:.0f} ms", own.name.empty() ? "" : own.name + ", ",
                          own.paths.empty() ? "warmed up" : fmt::format("round {}", own.paths.size()), pause));
  own.paths.push_back(path);
  return std::nullopt;
}

bool SoakRun::needs_more_rounds(bool confirm_small_leaks) const {
  const Result<GateAnswer> gate = run_gate(series, {query.gate.budget}, {}, options_);
  if (!gate || gate->outcome() == Outcome::Pass || !gate->obstacles().empty()) return false;
  const Violation* open = nullptr;
  for (const Check& check : gate->series.front().judgement.checks) {
    for (const Violation& found : check.violations) {
      const bool may_level_off = confirm_small_leaks && found.is_small_so_far;
      if (found.is_certain() && !may_level_off) return false;
      if (open == nullptr && (found.is_certain() || found.needs_more_rounds())) open = &found;
    }
  }
  if (open == nullptr) return false;
  hooks_.tell(fmt::format("cannot yet tell whether {} goes on growing: taking more rounds",
                          open->subject.empty() ? "the live heap" : open->subject));
  return true;
}

Obstacle SoakRun::wait_until(const std::string& what, const std::function<bool()>& done, bool with_timeout) const {
  const auto start = Clock::now();
  while (!hooks_.should_stop()) {
    if (done()) return std::nullopt;
    if (with_timeout && Clock::now() > start + query.timeout) {
      return Warning{"timed_out", fmt::format("{} took more than {:g} s; raise --timeout if that is to be expected",
                                              what, std::chrono::duration<double>(query.timeout).count())};
    }
    // Asking may mean reading all of /proc, so a long wait asks less often.
    std::this_thread::sleep_for(std::clamp<Clock::duration>((Clock::now() - start) / 10, std::chrono::milliseconds(5),
                                                            std::chrono::milliseconds(100)));
  }
  return Warning{"interrupted", "the soak was interrupted"};
}

Result<SoakAnswer> run_soak(const SoakQuery& query, const AnalysisOptions& options, const SoakHooks& hooks) {
  HR_CHECK(check_gate_query(query.gate));
  HR_TRY(folder, PrivateFolder::create(query.snapshot_parent, "heaproot-soak"));
  SoakRun run(query, options, hooks, folder->path());
  HR_TRY(obstacle, query.action.empty() && !query.interval ? run_checkpoint_rounds(run) : run_action_rounds(run));

  std::vector<std::string> snapshots;
  for (const SeriesInputs& series : run.series)
    snapshots.insert(snapshots.end(), series.paths.begin(), series.paths.end());
  // Growth in a run that broke off proves nothing either way.
  Result<GateAnswer> gate =
      obstacle ? run_gate({}, query.gate, {*obstacle}, options) : run_gate(run.series, query.gate, {}, options);
  if (gate && gate->outcome() == Outcome::Pass && !query.keep_snapshots) snapshots.clear();
  if (!snapshots.empty()) folder->keep();
  const std::string trace = query.trace && snapshots.size() > 1 ? run.trace_path() : "";
  if (gate)
    return SoakAnswer{std::move(*gate), std::move(snapshots), folder->path().string(), run.longest_pause_ms, trace};
  if (!snapshots.empty()) {
    gate.error().hints.push_back(
        {kept_snapshots_sentence(snapshots.size(), folder->path().string()) + " `heaproot check` can judge them.", ""});
  }
  return tl::unexpected(std::move(gate.error()));
}

}  // namespace heaproot
