#include "cli/command_list.h"
#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/allocation_sites.h"
#include "reports/triage/triage_report.h"

namespace heaproot {
namespace {

std::vector<Annotation> finding_sites(const Findings& findings, const AllocationIndex& trace) {
  std::vector<Annotation> annotations;
  for (const Finding& finding : findings) {
    std::vector<std::string> held;
    for (const HeldType& type : finding.types) held.push_back(type.name);
    annotations.push_back(allocation_annotation(trace, trace.match_types(held), !held.empty()));
  }
  return annotations;
}

class TriageCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {
        .name = "triage",
        .question = "What is wrong with this process, how sure is that, and what next?",
        .examples = {"heaproot triage customer.dmp", "heaproot triage app.core --binaries publish --also report.html"},
        .rows_for_people = 10};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = trace_.options();
    all.insert(all.begin(), input_option());
    return all;
  }

  std::vector<std::string> inputs() const override { return trace_.with_trace({input()}); }

  Result<Report> run(const Context& context) override {
    HR_TRY(trace, trace_.read(context.analysis.input.work));
    HR_TRY(answer, triage(input(), context.show_values, context.analysis));
    if (!trace) return triage_report(answer, context.view);
    Report report = triage_report(answer, context.view, finding_sites(answer.findings, *trace));
    report.add_warnings(allocation_site_warnings(*trace));
    return report;
  }

 private:
  TraceChoice trace_;
};

}  // namespace

std::unique_ptr<Command> make_triage_command() { return std::make_unique<TriageCommand>(); }

}  // namespace heaproot
