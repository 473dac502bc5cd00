#include "base/typed_values.h"
#include "cli/commands/trace/trace_commands.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "monitor/live_counters.h"
#include "reports/traces/counters_report.h"

namespace heaproot {
namespace {

class TraceCountersCommand final : public Command {
 public:
  Description describe() const override {
    return {
        .name = "trace counters",
        .question = "Show the counters of a running process as they change",
        .examples = {"heaproot trace counters -p 4711", "heaproot trace counters -n Shop --interval 5s -o counters.csv",
                     "heaproot trace counters -n Shop --counters 'System.Runtime[gc-heap-size]' --format jsonl"},
        .streams_rows = true};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = process_.options();
    all.insert(
        all.end(),
        {{"--counters", "LIST",
          "An EventSource or a Meter, or Name[counter,...], with commas (default: System.Runtime)", &query_.counters},
         {"--interval", "TIME", "Between readings, in whole seconds (default: 1s)", &interval_},
         {"--duration", "TIME", "Such as 30s (default: until Ctrl-C, or until the process ends)", &duration_},
         {"--queue", "N", "Readings that may wait for slow output before some are dropped (default: 10000)", &queue_}});
    return all;
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    HR_TRY(interval, parse_duration(interval_, std::chrono::seconds(1)));
    // The runtime reads the number in the process's culture, where a point may not be the decimal sign.
    if (interval < std::chrono::seconds(1) || interval.count() % 1'000'000 != 0)
      return fail(ErrorCode::Usage, "--interval takes a whole number of seconds, not '" + interval_ + "'");
    HR_TRY(duration, parse_recording_time(duration_));
    HR_TRY(capacity, parse_count("--queue", queue_, 1, SIZE_MAX));
    HR_TRY(pid, process_.resolve());
    query_.session = {.pid = pid, .duration = duration, .should_stop = was_interrupted};
    query_.interval = interval;
    query_.queue_capacity = capacity;
    catch_interrupts();
    return with_live_row_stream(context, [&](RowStream* stream) -> Result<Report> {
      HR_TRY(history, watch_counters(query_, stream, context.show));
      return trace_counters_report(history, context.view);
    });
  }

 private:
  ProcessChoice process_;
  CountersQuery query_;
  std::string interval_ = "1s";
  std::optional<std::string> duration_;
  std::string queue_ = "10000";
};

}  // namespace

std::unique_ptr<Command> make_trace_counters_command() { return std::make_unique<TraceCountersCommand>(); }

}  // namespace heaproot
