#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/contention_report.h"

namespace heaproot {
namespace {

class TraceContentionCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {
        .name = "trace contention",
        .question = "Which locks are waited for, and does the thread pool starve?",
        .examples = {"heaproot trace contention app.nettrace", "heaproot trace contention app.nettrace -o locks.html"},
        .rows_for_people = 10};
  }

  std::vector<Option> options() override { return trace_options(); }

  Result<Report> run(const Context& context) override {
    HR_TRY(contention, find_contention(trace(), context.analysis.input.work));
    return trace_contention_report(contention, context.view);
  }
};

}  // namespace

std::unique_ptr<Command> make_trace_contention_command() { return std::make_unique<TraceContentionCommand>(); }

}  // namespace heaproot
