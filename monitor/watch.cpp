#include "monitor/watch.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "base/memory_limits.h"
#include "base/text.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"
#include "reports/queries/snapshot_view.h"

namespace heaproot {
namespace {

constexpr auto kPoll = std::chrono::milliseconds(50);
/// Memory must fall this far below the threshold before crossing it counts again.
constexpr double kRearm = 0.95;

class Watcher {
 public:
  Watcher(const WatchQuery& query, const QueryOptions& options, const std::function<void(const Report&)>& show)
      : query_(query), options_(options), show_(show), start_time_(process_start_time(query.pid)) {}

  bool process_lives() const { return start_time_ && process_start_time(query_.pid) == start_time_; }
  size_t taken() const { return taken_; }

  /// The memory in use, as a multiple of the threshold.
  std::optional<double> pressure() const {
    if (!query_.threshold) return std::nullopt;
    if (query_.threshold->bytes != 0)
      return static_cast<double>(resident_size(query_.pid).value_or(0)) / static_cast<double>(query_.threshold->bytes);
    const auto cgroup = cgroup_limit(std::to_string(query_.pid));
    if (!cgroup) return std::nullopt;
    return static_cast<double>(cgroup->used) / static_cast<double>(cgroup->limit) / query_.threshold->share;
  }

  /// Why a snapshot is due, or null.
  const char* due() {
    const double level = pressure().value_or(0);
    if (level < kRearm) armed_ = true;
    if (level >= 1 && std::exchange(armed_, false)) return "threshold";
    return query_.interval && Clock::now() - last_attempt_ >= *query_.interval ? "interval" : nullptr;
  }

  Status take(const char* trigger) {
    if (taken_ == 0) armed_ = pressure() < 1;
    const std::time_t now = std::time(nullptr);
    const std::string name = fmt::format("{}-{:%Y%m%dT%H%M%SZ}-{}.hrsnap", query_.pid, fmt::gmtime(now), taken_ + 1);
    const std::string path = (std::filesystem::path(query_.folder) / name).string();
    Result<WrittenSnapshot> written =
        write_snapshot(fmt::format("pid:{}", query_.pid), {path, query_.sample}, options_);
    last_attempt_ = Clock::now();
    if (!written) return tl::unexpected(std::move(written.error()));
    ++taken_;
    records_.rows.emplace_back(snapshot_json(*written))["trigger"] = trigger;
    for (std::error_code ignored; records_.rows.size() > query_.keep; records_.rows.erase(0)) {
      std::filesystem::remove(records_.rows.front()["output"].get<std::string>(), ignored);
    }

    Report update;
    update.blocks.emplace_back(
        Paragraph{fmt::format("{:%H:%M:%S} UTC, {}. {}", fmt::gmtime(now), trigger, snapshot_sentence(*written))});
    update.warnings = written->warnings;
    if (records_.rows.size() > 1) {
      HR_TRY(diff, diff_report(kept_paths(), query_.smallest, options_));
      update.blocks.insert(update.blocks.end(), diff.blocks.begin(), diff.blocks.end());
      latest_diff_ = std::move(diff);
    }
    show_(update);
    return {};
  }

  void skip(const Error& error) {
    Report update;
    update.blocks.emplace_back(Paragraph{"No snapshot this time."});
    update.add_warnings({{"snapshot_failed", error.message, false, error.hints}});
    show_(update);
    ++failed_;
  }

  Report finish(const char* reason) const {
    Report report{.command = "watch", .records = records_};
    report.records.columns = {"output", "trigger", "objects", "bytes", "pause_ms"};
    report.summary = fmt::format("Took {} of process {} and kept {}{}.", format_count(taken_, "snapshot"), query_.pid,
                                 records_.rows.size(), process_lives() ? "" : "; the process has ended");
    report.result = {{"ended_by", reason},
                     {"taken", taken_},
                     {"failed", failed_},
                     {"snapshots", records_.rows},
                     {"growth_roots", Json::array()}};
    report.blocks.emplace_back(Paragraph{report.summary});
    if (!latest_diff_) return report;
    report.result["growth_roots"] = latest_diff_->result["growth_roots"];
    report.add_warnings(latest_diff_->warnings);
    std::vector<std::string> arguments = kept_paths();
    arguments.insert(arguments.begin(), "diff");
    report.hints.push_back({"Compare them again.", command_line(arguments)});
    return report;
  }

 private:
  std::vector<std::string> kept_paths() const {
    std::vector<std::string> paths;
    for (const Json& snapshot : records_.rows) paths.push_back(snapshot["output"].get<std::string>());
    return paths;
  }

  const WatchQuery& query_;
  const QueryOptions& options_;
  const std::function<void(const Report&)>& show_;
  std::optional<uint64_t> start_time_;
  Clock::time_point last_attempt_;
  bool armed_ = false;
  size_t taken_ = 0;
  size_t failed_ = 0;
  /// The snapshots that are kept.
  Records records_;
  std::optional<Report> latest_diff_;
};

}  // namespace

Result<Report> watch_process(const WatchQuery& query, const QueryOptions& options,
                             const std::function<void(const Report&)>& show, const std::function<bool()>& should_stop) {
  Watcher watcher(query, options, show);
  if (!watcher.process_lives()) return no_such_process(query.pid);
  if (query.threshold && !watcher.pressure()) {
    return fail(
        ErrorCode::Usage,
        fmt::format("process {} has no cgroup memory limit to take a share of; give --threshold a size", query.pid));
  }
  std::error_code error;
  std::filesystem::create_directories(query.folder, error);
  if (error) return fail(ErrorCode::Io, fmt::format("cannot create the folder {}: {}", query.folder, error.message()));
  HR_CHECK(watcher.take("start"));

  while (watcher.taken() < query.count) {
    if (should_stop()) return watcher.finish("interrupt");
    if (!watcher.process_lives()) return watcher.finish("exit");
    const char* trigger = watcher.due();
    if (trigger == nullptr) {
      std::this_thread::sleep_for(kPoll);
    } else if (const Status taken = watcher.take(trigger); !taken && watcher.process_lives()) {
      watcher.skip(taken.error());  // One pause that would be too long must not end a night's watch.
    }
  }
  return watcher.finish("count");
}

}  // namespace heaproot
