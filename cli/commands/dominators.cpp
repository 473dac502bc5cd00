#include "base/typed_values.h"
#include "cli/command_list.h"
#include "reports/queries/dominators_view.h"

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
            {"--min-size", "SIZE", "Show what retains at least this (default: 0.5% of the live heap)", &smallest_},
            {"--from", "ADDRESS", "Start at the row that this object belongs to, however deep that lies", &from_},
            without_option(without_)};
  }

  Result<Report> run(const Context& context) override {
    // Writing the tree recurses once for each level.
    constexpr size_t kDeepest = 200;
    HR_TRY(depth, parse_count("--depth", depth_, 1, kDeepest));
    HR_TRY(smallest, parse_optional_size(smallest_));
    DominatorsQuery query{.depth = static_cast<uint32_t>(depth),
                          .smallest = smallest,
                          .page = {.limit = context.view.top},
                          .most_children = context.view.top,
                          .wants_all_groups = context.view.figures};
    if (from_) {
      HR_TRY(address, parse_address(*from_));
      query.from = address;
    }
    AnalysisOptions options = context.analysis;
    options.without = without_;
    HR_TRY(answer, find_top_dominators(input(), query, options));
    return dominators_report(answer, context.view);
  }

 private:
  std::string depth_ = "12";
  std::optional<std::string> smallest_;
  std::optional<std::string> from_;
  std::vector<std::string> without_;
};

}  // namespace

std::unique_ptr<Command> make_dominators_command() { return std::make_unique<DominatorsCommand>(); }

}  // namespace heaproot
