#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/exceptions_report.h"

namespace heaproot {
namespace {

class TraceExceptionsCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {
        .name = "trace exceptions",
        .question = "What is thrown, and by which code?",
        .examples = {"heaproot trace exceptions app.nettrace", "heaproot trace exceptions app.nettrace --show-values"},
        .rows_for_people = 10};
  }

  std::vector<Option> options() override { return trace_options(); }

  Result<Report> run(const Context& context) override {
    HR_TRY(thrown, find_exceptions(trace(), context.analysis.input.work));
    return trace_exceptions_report(thrown, context.show_values, context.view);
  }
};

}  // namespace

std::unique_ptr<Command> make_trace_exceptions_command() { return std::make_unique<TraceExceptionsCommand>(); }

}  // namespace heaproot
