#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/jit_report.h"

namespace heaproot {
namespace {

class TraceJitCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {.name = "trace jit",
            .question = "Which methods were compiled, and how long did it take?",
            .examples = {"heaproot trace jit app.nettrace", "heaproot trace jit app.nettrace -o methods.csv"}};
  }

  std::vector<Option> options() override { return trace_options(); }

  Result<Report> run(const Context& context) override {
    HR_TRY(summary, summarize_jit(trace(), {.limit = context.view.top}, context.analysis.input.work));
    return trace_jit_report(summary, context.view);
  }
};

}  // namespace

std::unique_ptr<Command> make_trace_jit_command() { return std::make_unique<TraceJitCommand>(); }

}  // namespace heaproot
