#include "cli/command_list.h"
#include "reports/queries/types_view.h"

namespace heaproot {
namespace {

class TypesCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"types",
            "How many objects and bytes has each type?",
            {"heaproot types app.core", "heaproot types app.core --type 'Shop.*' --sort retained",
             "heaproot types app.core --all --format csv -o types.csv"}};
  }

  std::vector<Option> options() override {
    return {input_option(),
            {"--all", "", "Count garbage too; fastest, but without retained sizes", &query_.all},
            {"--type", "PATTERN", "Only these types; C# spellings and * work", &query_.pattern},
            {"--sort", "KEY", "bytes (default), count or retained", &order_},
            page_.option()};
  }

  Result<Report> run(const Context& context) override {
    if (order_ == "count") {
      query_.order = TypesQuery::Order::Count;
    } else if (order_ == "retained" && !query_.all) {
      query_.order = TypesQuery::Order::Retained;
    } else if (order_ != "bytes") {
      return fail(ErrorCode::Usage, "--sort takes bytes, count or, without --all, retained");
    }
    HR_TRY(page, page_.page(context));
    query_.page = page;
    return count_types(input(), query_, context.analysis).map(types_report);
  }

 private:
  TypesQuery query_;
  PageChoice page_;
  std::string order_ = "bytes";
};

}  // namespace

std::unique_ptr<Command> make_types_command() { return std::make_unique<TypesCommand>(); }

}  // namespace heaproot
