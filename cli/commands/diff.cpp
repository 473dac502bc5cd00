#include "cli/command_list.h"
#include "cli/commands/trace/trace_commands.h"
#include "reports/queries/diff_view.h"
#include "reports/traces/allocation_sites.h"

namespace heaproot {
namespace {

class DiffCommand final : public Command {
 public:
  Description describe() const override {
    return {"diff",
            "What grew, and which field holds it?",
            {"heaproot diff before.core after.core",
             "heaproot diff 1.core 2.core 3.core      # steady growth, or a plateau?",
             "heaproot diff before.hrsnap after.hrsnap --trace app.nettrace      # and who allocated it?",
             "heaproot diff a.core.zst b.core.zst --format json --min-size 100KB"},
            10};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = trace_.options();
    all.insert(
        all.begin(),
        {{"inputs", "INPUT", "Two or more dumps or snapshots, oldest first; pid:N is a running process", &inputs_},
         {"--min-size", "SIZE", "List changes of at least this (default: 1 KB and 0.5% of all growth)", &smallest_}});
    return all;
  }

  std::vector<std::string> inputs() const override { return trace_.with_trace(inputs_); }

  Result<Report> run(const Context& context) override {
    if (inputs_.size() < 2) {
      return fail(ErrorCode::Usage, "diff needs two dumps or more",
                  {{"With one dump, see what retains its memory.", command_line({"dominators", inputs_.front()})}});
    }
    HR_TRY(smallest, parse_optional_size(smallest_));
    return with_allocation_sites(trace_.input(), "growth_roots", context.analysis.input.work, [&] {
      return diff_heaps({inputs_, smallest, {.limit = context.view.top}}, context.analysis)
          .map([&](const DiffAnswer& answer) { return diff_report(answer, context.view); });
    });
  }

 private:
  std::vector<std::string> inputs_;
  std::optional<std::string> smallest_;
  TraceChoice trace_;
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace heaproot
