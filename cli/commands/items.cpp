#include "cli/command_list.h"
#include "reports/queries/items_view.h"

namespace heaproot {
namespace {

class ItemsCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"items",
            "What is in this collection?",
            {"heaproot items app.core 0x7f3a2c001f48 --show-values",
             "heaproot items app.core QuoteService._byRequest --sort retained",
             "heaproot items app.core Cache._entries --group-by 'prefix(key)' --show-values"},
            20,
            100'000};
  }

  std::vector<Option> options() override {
    return {
        input_option(),
        {"address", "ADDRESS", "Of a collection, an array or a delegate; or the field that holds it",
         &query_.collection},
        {"--where", "EXPR", "Only these items, such as 'value.Status = Open'; may be repeated", &query_.where},
        {"--group-by", "FIELD", "Count the items by key, value, a field of either, or prefix(key)", &query_.group_by},
        {"--sort", "KEY", "index (default) or retained", &order_},
        page_.option()};
  }

  Result<Report> run(const Context& context) override {
    if (order_ != "index" && order_ != "retained") return fail(ErrorCode::Usage, "--sort takes index or retained");
    HR_TRY(page, page_.page(context));
    query_.largest_first = order_ == "retained";
    query_.show_values = context.show_values;
    query_.page = page;
    return list_collection(input(), query_, context.analysis).map(items_report);
  }

 private:
  ItemsQuery query_;
  std::string order_ = "index";
  PageChoice page_;
};

}  // namespace

std::unique_ptr<Command> make_items_command() { return std::make_unique<ItemsCommand>(); }

}  // namespace heaproot
