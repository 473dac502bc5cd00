#include "base/typed_values.h"
#include "cli/command_list.h"
#include "reports/queries/address_paths_view.h"
#include "reports/queries/type_paths_view.h"

namespace heaproot {
namespace {

class PathsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"paths",
            "Why is this alive?",
            {"heaproot paths app.core --type CartSession", "heaproot paths app.core --type 'List<int>'",
             "heaproot paths app.core --address 0x7f3a2c001f48"},
            10,
            1000};
  }

  std::vector<Option> options() override {
    return {input_option(),
            {"--type", "PATTERN", "Group the paths to all objects of these types; C# spellings and * work", &pattern_},
            {"--address", "ADDRESS", "Show the shortest path from each root to one object", &address_},
            {"--sites", "", "Also find the code that fills the last field of yours on each path", &sites_},
            without_option(without_),
            page_.option()};
  }

  Result<Report> run(const Context& context) override {
    AnalysisOptions options = context.analysis;
    options.without = without_;
    HR_TRY(page, page_.page(context));
    if (pattern_ && !address_) {
      HR_TRY(answer, find_type_paths(input(), {*pattern_, page, sites_}, options));
      return type_paths_report(answer, context.view);
    }
    if (pattern_ || !address_) return fail(ErrorCode::Usage, "paths needs either --type or --address");
    HR_TRY(address, parse_address(*address_));
    return find_address_paths(input(), {address, page, sites_}, options).map(address_paths_report);
  }

 private:
  std::optional<std::string> pattern_;
  std::optional<std::string> address_;
  std::vector<std::string> without_;
  bool sites_ = false;
  PageChoice page_;
};

}  // namespace

std::unique_ptr<Command> make_paths_command() { return std::make_unique<PathsCommand>(); }

}  // namespace heaproot
