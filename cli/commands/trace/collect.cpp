#include "base/typed_values.h"
#include "cli/commands/trace/trace_commands.h"
#include "cli/terminal.h"
#include "monitor/recording.h"
#include "reports/traces/recording_report.h"

namespace heaproot {
namespace {

class TraceCollectCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "trace collect",
            .question = "Record the events of a running process to a .nettrace",
            .examples = {"heaproot trace collect -p 4711 --duration 30s -o app.nettrace",
                         "heaproot trace collect -n Shop --profile cpu,gc -o app.nettrace",
                         "heaproot trace collect -n Shop --providers '*My-Company-Shop' -o requests.nettrace"},
            .own_output = "The .nettrace file to write",
            .family_question = "Record and read runtime events: collections, allocations, CPU, JIT, counters"};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = process_.options();
    all.insert(
        all.end(),
        {{"--profile", "NAMES",
          "alloc (default), survivors, requests, exceptions, contention, gc, cpu or jit; with commas", &profiles_},
         {"--providers", "LIST", "Name[:Keywords[:Level[:key=value]]],... as for dotnet-trace, or *Name", &providers_},
         {"--duration", "TIME", "Such as 30s (default: until Ctrl-C, or until the process ends)", &duration_},
         {"--buffer-size", "SIZE", "The most that the process may hold of unsent events (default: 256 MiB)", &buffer_},
         {"--no-rundown", "", "End at once, without the names of methods", &no_rundown_}});
    return all;
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    if (context.output.empty() || context.output == "-")
      return fail(ErrorCode::Usage, "-o must name the .nettrace file to write");
    HR_TRY(providers, chosen_providers());
    HR_TRY(duration, parse_recording_time(duration_));
    HR_TRY(buffer, parse_size(buffer_));
    if (buffer < 1'000'000) return fail(ErrorCode::Usage, "--buffer-size takes a size of 1MB or more, such as 512MB");
    HR_TRY(pid, process_.resolve());
    catch_interrupts();
    // A cancelled recording ends as at Ctrl-C, with a whole file, so its progress must not throw.
    const Work& given = context.analysis.input.work;
    Work work = given;
    work.on_progress = [&](std::string_view stage, double share) {
      if (!given.is_cancelled()) given.report(stage, share);
    };
    const auto should_stop = [&] { return was_interrupted() || given.is_cancelled(); };
    HR_TRY(recorded, record_trace({pid, providers, buffer, !no_rundown_, duration, should_stop}, context.output, work,
                                  context.tell));
    return trace_collect_report(recorded);
  }

 private:
  Result<std::vector<traces::Provider>> chosen_providers() {
    if (profiles_.empty() && providers_.empty()) profiles_.emplace_back("alloc");
    std::vector<traces::Provider> all;
    for (const std::string& names : profiles_) {
      HR_TRY(some, traces::profile_providers(names));
      all.insert(all.end(), some.begin(), some.end());
    }
    for (const std::string& list : providers_) {
      HR_TRY(some, traces::parse_providers(list));
      all.insert(all.end(), some.begin(), some.end());
    }
    return traces::combine_providers(all);
  }

  ProcessChoice process_;
  std::vector<std::string> profiles_;
  std::vector<std::string> providers_;
  std::optional<std::string> duration_;
  std::string buffer_ = "256MiB";
  bool no_rundown_ = false;
};

}  // namespace

std::unique_ptr<Command> make_trace_collect_command() { return std::make_unique<TraceCollectCommand>(); }

}  // namespace heaproot
