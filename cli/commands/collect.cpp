#include <thread>

#include "cli/commands/trace/trace_commands.h"
#include "cli/terminal.h"
#include "monitor/recording.h"
#include "monitor/survivor_recording.h"
#include "reports/queries/snapshot_view.h"

namespace heaproot {
namespace {

class CollectCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "collect",
            .question = "Take a snapshot of a running process, with no values in it",
            .examples = {"heaproot collect -p 4711 -o app.hrsnap",
                         "heaproot collect -n Shop -o app.hrsnap --max-pause 200ms --sample 100k",
                         "heaproot collect -p 4711 -o app.hrsnap --via ipc      # without ptrace permission"},
            .own_output = "The .hrsnap or .gcdump file to write"};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = process_.options();
    all.push_back(sample_option(sample_));
    all.push_back(
        {"--via", "WAY", "attach (default), or ipc: the runtime writes a temporary dump, with a longer pause", &via_});
    all.push_back({"--trace-for", "TIME",
                   "First record allocations for this long, into a .nettrace beside the snapshot", &trace_for_});
    return all;
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    if (via_ != "attach" && via_ != "ptrace" && via_ != "ipc")
      return fail(ErrorCode::Usage, "--via takes attach or ipc, not '" + via_ + "'");
    HR_TRY(pid, process_.resolve());
    HR_TRY(sample, parse_sample(sample_));
    if (trace_for_ && (via_ == "ipc" || sample))
      return fail(ErrorCode::Usage,
                  "--trace-for cannot go with --via ipc or --sample, which lose the objects that it follows");
    if (trace_for_) return collect_with_trace(pid, context);
    if (via_ == "ipc") {
      catch_interrupts();  // So that the dump is removed.
      return collect_by_ipc(pid, context.output, sample, context.analysis, was_interrupted);
    }
    HR_TRY(written, write_snapshot("pid:" + std::to_string(pid), {context.output, sample}, context.analysis));
    return snapshot_report("collect", written);
  }

 private:
  Result<Report> collect_with_trace(uint32_t pid, const Context& context) const {
    HR_TRY(duration, parse_recording_time(trace_for_));
    HR_CHECK(check_snapshot_output(context.output));
    const std::string path = std::filesystem::path(context.output).replace_extension(".nettrace").string();
    if (std::error_code ignored; std::filesystem::exists(std::filesystem::symlink_status(path, ignored)))
      return fail(ErrorCode::Usage, "the trace would replace " + path + "; remove that, or give -o another name");
    catch_interrupts();
    HR_TRY(recording, SurvivorRecording::start(pid, path));
    context.tell("recording process " + std::to_string(pid) + "; Ctrl-C takes the snapshot at once");
    const auto end = std::chrono::steady_clock::now() + *duration;
    while (std::chrono::steady_clock::now() < end && !was_interrupted() && !context.analysis.input.work.is_cancelled())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));

    AnalysisOptions options = context.analysis;
    options.input.on_open = [&](const ProcessFacts&) { recording->stop(); };
    HR_TRY(written, write_snapshot("pid:" + std::to_string(pid), {context.output}, options));
    HR_TRY(recorded, recording->finish());
    Report report = snapshot_report("collect", written);
    report.add_warnings(recorded.trace.all_warnings());
    report.result["trace"] = path;
    report.blocks.emplace_back(Paragraph{"Wrote " + path + " (" + format_bytes(recorded.file_bytes) + ")."});
    report.hints = {
        {"See which code allocated the growth.", command_line({"diff", "BEFORE", context.output, "--trace", path})}};
    return report;
  }

  std::optional<std::string> trace_for_;
  ProcessChoice process_;
  std::optional<std::string> sample_;
  std::string via_ = "attach";
};

}  // namespace

std::unique_ptr<Command> make_collect_command() { return std::make_unique<CollectCommand>(); }

}  // namespace heaproot
