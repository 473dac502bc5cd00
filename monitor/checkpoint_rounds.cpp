// The other side of checkpoint/HeapCheckpoint.cs. Copies of that file live in users' projects, so this protocol stays:
// a program puts a file `PID-ANYTHING.request` into $HEAPROOT_CHECKPOINTS, holding the name of its series, and waits
// until the file is gone.
#include <fmt/core.h>

#include <charconv>
#include <fstream>

#include "base/file.h"
#include "base/text.h"
#include "monitor/soak_rounds.h"

namespace heaproot {
namespace {

struct CheckpointRequest {
  std::filesystem::path file;
  uint32_t pid = 0;
  std::string name;
};

std::optional<CheckpointRequest> next_request(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() != ".request") continue;
    CheckpointRequest request{entry->path()};
    const std::string file = request.file.filename().string();
    std::from_chars(file.data(), file.data() + file.size(), request.pid);
    std::getline(std::ifstream(request.file), request.name);
    request.name = request.name.empty() ? "checkpoints" : printable(request.name);
    return request;
  }
  return std::nullopt;
}

Obstacle too_few_checkpoints(const SoakRun& run) {
  if (run.series.empty()) {
    return Warning{"no_checkpoints",
                   "the program ended without reaching a checkpoint",
                   true,
                   {{"Call HeapCheckpoint.Take after each round of work, or give --action or --interval.", ""}}};
  }
  const size_t needed = run.query.rounds ? *run.query.rounds + 1 : needs_one_heap(run.query.gate.budget) ? 1 : 2;
  for (const SeriesInputs& series : run.series) {
    if (series.paths.size() >= needed) continue;
    return Warning{
        "no_checkpoints",
        fmt::format("{} gave {} after the warm-up, and {} are needed", series.name,
                    format_count(series.paths.size(), "snapshot"), needed),
        true,
        {{"Checkpoints form a series if they have the same name, which by default is the calling method's.", ""}}};
  }
  return std::nullopt;
}

}  // namespace

Result<Obstacle> run_checkpoint_rounds(SoakRun& run) {
  HR_TRY(folder, PrivateFolder::create(temporary_folder(), "heaproot-checkpoints"));
  HR_TRY(program, ChildProcess::start(
                      {.arguments = run.query.command,
                       .environment = {{"HEAPROOT_CHECKPOINTS", std::filesystem::absolute(folder->path()).string()}},
                       .hold_input_open = true}));
  std::map<std::pair<uint32_t, std::string>, size_t> series_of;
  std::vector<size_t> reached;
  while (true) {
    std::optional<CheckpointRequest> request;
    const auto has_news = [&] { return (request = next_request(folder->path())) || program->exit_status(); };
    if (Obstacle obstacle = run.wait_until("reaching the next checkpoint", has_news)) return obstacle;
    if (!request) break;

    const size_t index = series_of.try_emplace({request->pid, request->name}, run.series.size()).first->second;
    if (index == run.series.size()) run.series.push_back({.name = request->name, .collected = true});
    reached.resize(run.series.size());
    const bool warm = ++reached[index] >= run.query.warmup.value_or(1);
    if (warm && run.series[index].paths.size() <= run.query.rounds.value_or(SIZE_MAX)) {
      if (Obstacle obstacle = run.capture(request->pid, index)) return obstacle;
    }
    // On Windows this fails while the program looks at the file.
    const auto released = [&] {
      std::error_code error;
      std::filesystem::remove(request->file, error);
      return !error;
    };
    if (Obstacle obstacle = run.wait_until("releasing the checkpoint", released)) return obstacle;
  }
  if (const int status = program->exit_status().value_or(0); status != 0)
    return Warning{"target_failed", fmt::format("the program failed with status {}", status)};
  return too_few_checkpoints(run);
}

}  // namespace heaproot
