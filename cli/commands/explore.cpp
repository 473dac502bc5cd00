#include "cli/command_list.h"
#include "cli/explore/explorer.h"

namespace heaproot {
namespace {

class ExploreCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "explore",
            .question = "Look through a heap in your browser, starting at its findings",
            .examples = {"heaproot explore app.core", "heaproot explore before.core after.core --show-values",
                         "heaproot explore pid:4711 --port 8123"},
            .owns_stdout = true};
  }

  std::vector<Option> options() override {
    return {{"inputs", "INPUT", "One dump, snapshot or pid:N, or several, oldest first", &inputs_},
            {"--port", "N", "Listen on this port of 127.0.0.1 (default: a free one)", &port_}};
  }

  std::vector<std::string> inputs() const override { return inputs_; }

  Result<Report> run(const Context& context) override {
    HR_TRY(port, parse_count("--port", port_, 0, UINT16_MAX));
    HR_CHECK(explore::serve(inputs_, static_cast<uint16_t>(port), context));
    return Report();
  }

 private:
  std::vector<std::string> inputs_;
  std::string port_ = "0";
};

}  // namespace

std::unique_ptr<Command> make_explore_command() { return std::make_unique<ExploreCommand>(); }

}  // namespace heaproot
