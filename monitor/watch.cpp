#include "monitor/watch.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "base/memory_limits.h"
#include "base/text.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"

namespace heaproot {
namespace {

constexpr auto kPoll = std::chrono::milliseconds(50);
/// Memory must fall this far below the threshold before crossing it counts again.
constexpr double kRearm = 0.95;

class Watcher {
 public:
  Watcher(const WatchQuery& query, const AnalysisOptions& options, const WatchHooks& hooks)
      : query_(query),
        options_(options),
        hooks_(hooks),
        start_time_(process_start_time(query.pid)),
        answer_{query.pid} {}

  bool process_lives() const { return start_time_ && process_start_time(query_.pid) == start_time_; }
  size_t taken() const { return answer_.taken; }

  /// The memory in use, as a multiple of the threshold.
  std::optional<double> pressure() const {
    if (!query_.threshold) return std::nullopt;
    if (query_.threshold->bytes != 0)
      return static_cast<double>(resident_size(query_.pid).value_or(0)) / static_cast<double>(query_.threshold->bytes);
    const auto cgroup = cgroup_limit(std::to_string(query_.pid));
    if (!cgroup) return std::nullopt;
    return static_cast<double>(cgroup->used) / static_cast<double>(cgroup->limit) / query_.threshold->share;
  }

  /// Why a snapshot is due, if one is.
  std::optional<WatchTrigger> due() {
    const double level = pressure().value_or(0);
    if (level < kRearm) armed_ = true;
    if (level >= 1 && std::exchange(armed_, false)) return WatchTrigger::Threshold;
    if (query_.interval && Clock::now() - last_attempt_ >= *query_.interval) return WatchTrigger::Interval;
    return std::nullopt;
  }

  Status take(WatchTrigger trigger) {
    if (taken() == 0) armed_ = pressure() < 1;
    const std::time_t now = std::time(nullptr);
    const std::string name = fmt::format("{}-{:%Y%m%dT%H%M%SZ}-{}.hrsnap", query_.pid, fmt::gmtime(now), taken() + 1);
    const std::string path = (std::filesystem::path(query_.folder) / name).string();
    Result<WrittenSnapshot> written =
        write_snapshot(fmt::format("pid:{}", query_.pid), {path, query_.sample}, options_);
    last_attempt_ = Clock::now();
    if (!written) return tl::unexpected(std::move(written.error()));
    ++answer_.taken;
    std::vector<WatchedSnapshot>& kept = answer_.kept;
    kept.push_back({std::move(*written), trigger, now});
    for (std::error_code ignored; kept.size() > query_.keep; kept.erase(kept.begin()))
      std::filesystem::remove(kept.front().written.output, ignored);

    if (kept.size() > 1) {
      DiffQuery query{.smallest = query_.smallest, .page = query_.page};
      for (const WatchedSnapshot& snapshot : kept) query.inputs.push_back(snapshot.written.output);
      HR_TRY(diff, diff_heaps(query, options_));
      answer_.diff = std::move(diff);
    }
    hooks_.on_snapshot(answer_);
    return {};
  }

  void skip(const Error& error) {
    ++answer_.failed;
    hooks_.on_failed_snapshot(answer_, error);
  }

  WatchAnswer finish(WatchEnd reason) {
    answer_.ended_by = reason;
    answer_.process_lives = process_lives();
    return std::move(answer_);
  }

 private:
  const WatchQuery& query_;
  const AnalysisOptions& options_;
  const WatchHooks& hooks_;
  std::optional<uint64_t> start_time_;
  Clock::time_point last_attempt_;
  bool armed_ = false;
  WatchAnswer answer_;
};

}  // namespace

Result<WatchAnswer> watch_process(const WatchQuery& query, const AnalysisOptions& options, const WatchHooks& hooks) {
  Watcher watcher(query, options, hooks);
  if (!watcher.process_lives()) return no_such_process(query.pid);
  if (query.threshold && !watcher.pressure()) {
    return fail(
        ErrorCode::Usage,
        fmt::format("process {} has no cgroup memory limit to take a share of; give --threshold a size", query.pid));
  }
  std::error_code error;
  std::filesystem::create_directories(query.folder, error);
  if (error) return fail(ErrorCode::Io, fmt::format("cannot create the folder {}: {}", query.folder, error.message()));
  HR_CHECK(watcher.take(WatchTrigger::Start));

  while (watcher.taken() < query.count) {
    if (hooks.should_stop()) return watcher.finish(WatchEnd::Interrupt);
    if (!watcher.process_lives()) return watcher.finish(WatchEnd::Exit);
    const std::optional<WatchTrigger> trigger = watcher.due();
    if (!trigger) {
      std::this_thread::sleep_for(kPoll);
    } else if (const Status taken = watcher.take(*trigger); !taken && watcher.process_lives()) {
      watcher.skip(taken.error());  // One pause that would be too long must not end a night's watch.
    }
  }
  return watcher.finish(WatchEnd::Count);
}

}  // namespace heaproot
