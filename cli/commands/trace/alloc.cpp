#include "cli/commands/trace/trace_commands.h"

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
    std::vector<Option> all = export_options(query_.exports);
    all.insert(all.begin(),
               {{"--type", "PATTERN", "Only these types; C# spellings and * are accepted", &query_.pattern},
                {"--stacks", "N", "The most stacks for each type in JSON; 0 for all (default: 10)", &stacks_}});
    return trace_options(all);
  }

  Result<Report> run(const Context& context) override {
    HR_CHECK(check_exports(query_.exports, trace().path));
    HR_TRY(stacks, parse_count("--stacks", stacks_, 0, SIZE_MAX));
    query_.stacks = stacks == 0 ? SIZE_MAX : stacks;
    return trace_alloc_report(trace(), query_, context.query());
  }

 private:
  AllocQuery query_;
  std::string stacks_ = "10";
};

}  // namespace

std::unique_ptr<Command> make_trace_alloc_command() { return std::make_unique<TraceAllocCommand>(); }

}  // namespace heaproot
