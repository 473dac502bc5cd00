#include "cli/command_list.h"
#include "reports/queries/processes_view.h"

namespace heaproot {
namespace {

class PsCommand final : public Command {
 public:
  Description describe() const override {
    return {"ps", "Which .NET processes are running?", {"heaproot ps --format json"}, SIZE_MAX};
  }
  std::vector<Option> options() override { return {}; }
  std::vector<std::string> inputs() const override { return {}; }
  Result<Report> run(const Context& context) override {
    return processes_report(list_processes({.limit = context.view.top}));
  }
};

}  // namespace

std::unique_ptr<Command> make_ps_command() { return std::make_unique<PsCommand>(); }

}  // namespace heaproot
