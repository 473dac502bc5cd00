#include "cli/command_list.h"

namespace heaproot {
namespace {

class DominatorsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"dominators",
            "What retains what?",
            {"heaproot dominators app.core", "heaproot dominators app.core --depth 4 --min-size 1MB"},
            10};
  }

  std::vector<Option> options() override {
    return {input_option(),
            {"--depth", "N", "Levels of the tree to show (default: 12)", &depth_},
            {"--min-size", "SIZE", "Show what retains at least this (default: 0.5% of the live heap)", &smallest_}};
  }

  Result<Report> run(const Context& context) override {
    constexpr size_t kDeepest = 200;
    HR_TRY(depth, parse_count("--depth", depth_, 1, kDeepest));
    HR_TRY(smallest, parse_optional_size(smallest_));
    return dominators_report(input(), {static_cast<uint32_t>(depth), smallest}, context.query());
  }

 private:
  std::string depth_ = "12";
  std::optional<std::string> smallest_;
};

}  // namespace

std::unique_ptr<Command> make_dominators_command() { return std::make_unique<DominatorsCommand>(); }

}  // namespace heaproot
