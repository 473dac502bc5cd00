#include "cli/command_list.h"
#include "reports/threads/threads_report.h"

namespace heaproot {
namespace {

class ThreadsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"threads",
            "What is each thread doing and waiting for, and did one crash?",
            {"heaproot threads app.core", "heaproot threads app.dmp --binaries symbols"}};
  }
  std::vector<Option> options() override { return {input_option()}; }
  Result<Report> run(const Context& context) override {
    HR_TRY(answer, locate_threads(input(), context.analysis));
    return threads_report(answer, context.view);
  }
};

}  // namespace

std::unique_ptr<Command> make_threads_command() { return std::make_unique<ThreadsCommand>(); }

}  // namespace heaproot
