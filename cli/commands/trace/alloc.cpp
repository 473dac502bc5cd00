#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/alloc_report.h"

namespace heaproot {
namespace {

class TraceAllocCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {.name = "trace alloc",
            .question = "Which types are allocated, and by which code?",
            .examples = {"heaproot trace alloc app.nettrace",
                         "heaproot trace alloc app.nettrace --type 'byte[]' -o flames.html",
                         "heaproot trace alloc app.nettrace --speedscope alloc.speedscope.json"},
            .rows_for_people = 10};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = export_options(exports_);
    all.insert(
        all.begin(),
        {{"--type", "PATTERN", "Only these types; C# spellings and * are accepted", &query_.pattern},
         {"--survivors", "", "Only the objects that are still alive; needs the profile survivors", &query_.survivors},
         {"--stacks", "N", "The most stacks for each type in JSON; 0 for all (default: 10)", &stacks_}});
    return trace_options(all);
  }

  Result<Report> run(const Context& context) override {
    HR_CHECK(check_exports(exports_, trace().path));
    HR_TRY(stacks, parse_count("--stacks", stacks_, 0, SIZE_MAX));
    query_.types = {.limit = context.view.top};
    query_.with_profile = context.view.figures || exports_.any();
    HR_TRY(ranking, rank_allocations(trace(), query_, context.analysis.input.work));
    Report report = trace_alloc_report(ranking, stacks == 0 ? SIZE_MAX : stacks, context.view);
    HR_CHECK(write_stack_exports(exports_, ranking.profile, ranking.listed.names, Unit::Size, 1, report));
    return report;
  }

 private:
  AllocationQuery query_;
  StackExports exports_;
  std::string stacks_ = "10";
};

}  // namespace

std::unique_ptr<Command> make_trace_alloc_command() { return std::make_unique<TraceAllocCommand>(); }

}  // namespace heaproot
