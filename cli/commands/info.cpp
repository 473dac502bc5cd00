#include "cli/command_list.h"
#include "reports/queries/info_view.h"

namespace heaproot {
namespace {

class InfoCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"info", "What is this file, and what can be learnt from it?", {"heaproot info app.core"}};
  }
  std::vector<Option> options() override { return {input_option()}; }
  Result<Report> run(const Context& context) override {
    return describe_input(input(), context.analysis).map(info_report);
  }
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace heaproot
