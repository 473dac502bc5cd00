#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/sources/live/live_process.h"
#include "dumpreader/sources/live/processes.h"
#include "monitor/soak_rounds.h"
#include "monitor/survivor_recording.h"

namespace heaproot {
namespace {

constexpr size_t kDefaultWarmup = 2;
constexpr size_t kDefaultRounds = 5;
/// Enough for a one-off to be seen not to repeat, before all the snapshots are judged again.
constexpr size_t kFurtherRounds = 3;
constexpr size_t kMostRoundsFactor = 3;
/// A small leak stands once it has lasted this many times the planned rounds.
constexpr size_t kConfirmingFactor = 2;
/// Without `--ready`, a first action that fails is tried again for this long: the program may not be listening yet.
constexpr auto kStartUp = std::chrono::seconds(15);
constexpr auto kRetryPause = std::chrono::milliseconds(200);

/// What `dotnet run` and `dotnet test` start beside the program.
bool is_sdk_tool(const std::string& name) {
  constexpr std::array<std::string_view, 8> kTools = {"dotnet",         "msbuild",       "vbcscompiler", "csc",
                                                      "vstest.console", "datacollector", "dotnet-watch", "rzc"};
  return std::ranges::count(kTools, ascii_lowercase(name)) > 0;
}

class ActionRounds {
 public:
  ActionRounds(SoakRun& run, std::unique_ptr<ChildProcess> program)
      : run_(run), query_(run.query), program_(std::move(program)) {
    if (query_.pid) adopt(*query_.pid);
  }

  Obstacle run() {
    if (Obstacle obstacle = run_.wait_until("starting a .NET program",
                                            [&] { return pid_ != 0 || has_ended() || !candidates().empty(); }))
      return obstacle;
    if (!query_.ready.empty()) {
      if (Obstacle obstacle = run_command("--ready", query_.ready, 0, query_.timeout)) return obstacle;
    }
    const size_t warmup = query_.warmup.value_or(kDefaultWarmup);
    const size_t planned = query_.rounds.value_or(std::min(kDefaultRounds, query_.most_rounds.value_or(SIZE_MAX)));
    const size_t most = warmup + query_.most_rounds.value_or(planned * kMostRoundsFactor);
    size_t total = warmup + planned;
    run_.series.emplace_back();
    for (size_t round = 0; round <= total; ++round) {
      Obstacle obstacle = round == 0 ? std::nullopt : run_round(round);
      if (!obstacle && round >= warmup && pid_ == 0) obstacle = choose_target();
      if (!obstacle && has_ended()) obstacle = ended();
      if (!obstacle && round >= warmup) obstacle = capture();
      if (obstacle) return obstacle;
      if (round == warmup && query_.trace) {
        auto started = SurvivorRecording::start(pid_, run_.trace_path());
        if (!started)
          return Warning{std::string(code_name(started.error().code)), started.error().message, true,
                         started.error().hints};
        recording_ = std::move(*started);
      }
      if (round == total && total < most && run_.needs_more_rounds(total < warmup + planned * kConfirmingFactor))
        total = std::min(most, total + kFurtherRounds);
    }
    return std::nullopt;
  }

 private:
  void adopt(uint32_t pid) {
    pid_ = pid;
    start_time_ = process_start_time(pid);
  }

  std::vector<DotnetProcess> candidates() const {
    const std::vector<uint32_t> family = program_->family();
    std::vector<DotnetProcess> found = list_dotnet_processes();
    std::erase_if(found, [&](const DotnetProcess& process) {
      return std::ranges::count(family, process.pid) == 0 ||
             (query_.process_name.empty() ? is_sdk_tool(process.name)
                                          : ascii_lowercase(process.name) != ascii_lowercase(query_.process_name));
    });
    return found;
  }

  /// As late as possible, when launchers and build steps are gone.
  Obstacle choose_target() {
    const std::vector<DotnetProcess> found = candidates();
    if (found.empty()) return ended();
    if (found.size() == 1) {
      adopt(found.front().pid);
      return std::nullopt;
    }
    std::vector<std::string> names;
    for (const DotnetProcess& process : found) names.push_back(process.name);
    return Warning{"several_targets", fmt::format("the command started several .NET programs ({}); choose one with -n",
                                                  fmt::join(names, ", "))};
  }

  /// A launcher may exit and leave the program running.
  bool has_ended() const {
    if (pid_ != 0) return !start_time_ || process_start_time(pid_) != start_time_;
    return program_->exit_status() && program_->family().empty();
  }

  Warning ended() const {
    const std::optional<int> status = program_ ? program_->exit_status() : std::nullopt;
    return {"target_ended", fmt::format("the program ended{} before the last round",
                                        status ? fmt::format(" with status {}", *status) : "")};
  }

  Obstacle pause(std::chrono::microseconds length) const {
    const auto end = Clock::now() + length;
    return run_.wait_until("", [&] { return Clock::now() >= end || has_ended(); }, false);
  }

  /// Tries again until `retry_for` has passed.
  Obstacle run_command(const std::string& what, const std::string& line, size_t round,
                       std::chrono::microseconds retry_for) {
    for (const auto give_up = Clock::now() + retry_for;;) {
      if (has_ended()) return ended();
      ChildOptions options{.shell_command = line, .environment = {{"HEAPROOT_ROUND", std::to_string(round)}}};
      const std::vector<DotnetProcess> found = pid_ == 0 ? candidates() : std::vector<DotnetProcess>{{pid_}};
      if (found.size() == 1) options.environment["HEAPROOT_PID"] = std::to_string(found.front().pid);
      const auto child = ChildProcess::start(options);
      if (!child) return Warning{"action_failed", child.error().message};
      if (Obstacle obstacle = run_.wait_until(what, [&] { return (*child)->exit_status() || has_ended(); }))
        return obstacle;
      const std::optional<int> status = (*child)->exit_status();
      if (status == 0) return std::nullopt;
      // A program that is going down makes its action fail first.
      if (Obstacle obstacle = pause(kRetryPause)) return obstacle;
      if (has_ended()) return ended();
      if (Clock::now() >= give_up)
        return Warning{"action_failed", fmt::format("{} failed with status {}", what, status.value_or(-1))};
    }
  }

  /// After a short warm-up, the runtime itself may still be starting.
  Obstacle capture() {
    while (true) {
      Obstacle obstacle = run_.capture(pid_, 0);
      const bool starting = program_ && run_.series.front().paths.empty() && Clock::now() < started_ + kStartUp;
      if (!obstacle || !starting || has_ended()) return obstacle;
      if (Obstacle interrupted = pause(kRetryPause)) return interrupted;
    }
  }

  Obstacle run_round(size_t round) {
    if (!query_.action.empty()) {
      const bool starting = round == 1 && program_ && query_.ready.empty();
      const std::chrono::microseconds retry_for =
          starting ? std::min<std::chrono::microseconds>(kStartUp, query_.timeout) : std::chrono::microseconds(0);
      if (Obstacle obstacle = run_command(fmt::format("run {} of the action", round), query_.action, round, retry_for))
        return obstacle;
    }
    return query_.interval ? pause(*query_.interval) : std::nullopt;
  }

  SoakRun& run_;
  const SoakQuery& query_;
  std::unique_ptr<ChildProcess> program_;
  Clock::time_point started_ = Clock::now();
  uint32_t pid_ = 0;
  std::optional<uint64_t> start_time_;
  /// After `program_`, which must still run to list its methods when this ends.
  std::unique_ptr<SurvivorRecording> recording_;
};

}  // namespace

Result<Obstacle> run_action_rounds(SoakRun& run) {
  if (const std::optional<uint32_t> pid = run.query.pid) {
    HR_CHECK(open_live_process(*pid));  // A refusal should not wait for the warm-up.
    return ActionRounds(run, nullptr).run();
  }
  HR_TRY(program, ChildProcess::start({.arguments = run.query.command, .hold_input_open = true}));
  return ActionRounds(run, std::move(program)).run();
}

}  // namespace heaproot
