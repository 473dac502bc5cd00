#include "cli/commands/trace/trace_commands.h"
#include "reports/traces/requests_report.h"

namespace heaproot {
namespace {

class TraceRequestsCommand final : public TraceFileCommand {
 public:
  Description describe() const override {
    return {.name = "trace requests",
            .question = "Where do requests spend time and memory?",
            .examples = {"heaproot trace requests app.nettrace",
                         "heaproot trace requests app.nettrace --route /orders --show-values -o orders.html"},
            .rows_for_people = 10};
  }

  std::vector<Option> options() override {
    return trace_options({{"--route", "TEXT", "Only the routes that contain this", &route_},
                          {"--activity", "ID", "Only this one request, such as //1/6", &id_}});
  }

  Result<Report> run(const Context& context) override {
    constexpr size_t kMostSlowest = 1000;
    constexpr size_t kSlowestUnlessAsked = 100;
    const size_t slowest =
        context.view.top == SIZE_MAX ? kSlowestUnlessAsked : std::min(context.view.top, kMostSlowest);
    HR_TRY(summary, summarize_requests(trace(), {ascii_lowercase(route_), id_, slowest}, context.analysis.input.work));
    return trace_requests_report(summary, context.show_values, context.view);
  }

 private:
  std::string route_;
  std::string id_;
};

}  // namespace

std::unique_ptr<Command> make_trace_requests_command() { return std::make_unique<TraceRequestsCommand>(); }

}  // namespace heaproot
