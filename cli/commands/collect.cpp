#include "cli/command_list.h"
#include "cli/terminal.h"
#include "monitor/recording.h"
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
    return all;
  }

  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    if (via_ != "attach" && via_ != "ptrace" && via_ != "ipc")
      return fail(ErrorCode::Usage, "--via takes attach or ipc, not '" + via_ + "'");
    HR_TRY(pid, process_.resolve());
    HR_TRY(sample, parse_sample(sample_));
    if (via_ == "ipc") {
      catch_interrupts();  // So that the dump is removed.
      return collect_by_ipc(pid, context.output, sample, context.analysis, was_interrupted);
    }
    HR_TRY(written, write_snapshot("pid:" + std::to_string(pid), {context.output, sample}, context.analysis));
    return snapshot_report("collect", written);
  }

 private:
  ProcessChoice process_;
  std::optional<std::string> sample_;
  std::string via_ = "attach";
};

}  // namespace

std::unique_ptr<Command> make_collect_command() { return std::make_unique<CollectCommand>(); }

}  // namespace heaproot
