#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/stacks_report.h"

namespace heaproot {
namespace {

class TraceStacksCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {.name = "trace stacks",
            .question = "Where does the time go?",
            .examples = {"heaproot trace stacks app.nettrace -o flames.html",
                         "heaproot trace stacks app.nettrace --mode wall --thread 4712",
                         "heaproot trace stacks app.nettrace --folded cpu.folded"},
            .rows_for_people = 15};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = export_options(exports_);
    all.insert(all.begin(),
               {{"--mode", "MODE", "cpu (default): threads in managed code; wall: waiting ones too", &mode_},
                {"--thread", "ID", "Only this thread", &thread_}});
    return trace_options(all);
  }

  Result<Report> run(const Context& context) override {
    HR_CHECK(check_exports(exports_, trace().path));
    if (mode_ != "cpu" && mode_ != "wall")
      return fail(ErrorCode::Usage, "--mode takes cpu or wall, not '" + mode_ + "'");
    query_.wall_clock = mode_ == "wall";
    if (thread_) {
      HR_TRY(thread, parse_count("--thread", *thread_, 0, SIZE_MAX));
      query_.thread = thread;
    }
    query_.methods = {.limit = context.view.top};
    HR_TRY(profile, profile_time(trace(), query_, context.analysis.input.work));
    Report report = trace_stacks_report(profile, context.view);
    HR_CHECK(
        write_stack_exports(exports_, profile.stacks, profile.names, Unit::Milliseconds, profile.interval_ms, report));
    return report;
  }

 private:
  TimeProfileQuery query_;
  StackExports exports_;
  std::string mode_ = "cpu";
  std::optional<std::string> thread_;
};

}  // namespace

std::unique_ptr<Command> make_trace_stacks_command() { return std::make_unique<TraceStacksCommand>(); }

}  // namespace heaproot
