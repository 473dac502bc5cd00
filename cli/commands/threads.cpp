#include "reports/queries/threads.h"

#include "cli/command_list.h"

namespace heaproot {
namespace {

class ThreadsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"threads",
            "Did it crash, and where in native code does each thread stand?",
            {"heaproot threads app.core", "heaproot threads app.dmp --binaries symbols"}};
  }
  std::vector<Option> options() override { return {input_option()}; }
  Result<Report> run(const Context& context) override { return threads_report(input(), context.query()); }
};

}  // namespace

std::unique_ptr<Command> make_threads_command() { return std::make_unique<ThreadsCommand>(); }

}  // namespace heaproot
