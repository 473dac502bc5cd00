#include "reports/triage/triage.h"

#include "cli/command_list.h"

namespace heaproot {
namespace {

class TriageCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {
        .name = "triage",
        .question = "What is wrong with this process, how sure is that, and what next?",
        .examples = {"heaproot triage customer.dmp", "heaproot triage app.core --binaries publish --also report.html"},
        .rows_for_people = 10};
  }

  std::vector<Option> options() override { return {input_option()}; }

  Result<Report> run(const Context& context) override {
    return triage_report(input(), context.show_values, context.query);
  }
};

}  // namespace

std::unique_ptr<Command> make_triage_command() { return std::make_unique<TriageCommand>(); }

}  // namespace heaproot
