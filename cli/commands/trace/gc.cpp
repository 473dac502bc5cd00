#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/gc_report.h"

namespace heaproot {
namespace {

class TraceGcCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {.name = "trace gc",
            .question = "What do garbage collections cost, and does the heap grow?",
            .examples = {"heaproot trace gc app.nettrace",
                         "heaproot trace gc PerfViewData.etl.zip --process Shop -o gc.html"}};
  }

  std::vector<Option> options() override { return trace_options(); }

  Result<Report> run(const Context& context) override {
    HR_TRY(summary, summarize_gc(trace(), {.limit = context.view.top}, context.analysis.input.work));
    return trace_gc_report(summary, context.view);
  }
};

}  // namespace

std::unique_ptr<Command> make_trace_gc_command() { return std::make_unique<TraceGcCommand>(); }

}  // namespace heaproot
