#include "cli/command_list.h"
#include "reports/queries/search_view.h"

namespace heaproot {
namespace {

class SearchCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"search",
            "Which types, fields, methods and strings have this in them?",
            {"heaproot search app.core session", "heaproot search app.core 'tenant-*-eu' --show-values"},
            20,
            1000};
  }

  std::vector<Option> options() override {
    return {input_option(), {"text", "TEXT", "In any case, with * for any text; or an address", &text_}};
  }

  Result<Report> run(const Context& context) override {
    return search_heap(input(), {text_, context.show_values, context.view.top, context.view.in_a_hurry},
                       context.analysis)
        .map(search_report);
  }

 private:
  std::string text_;
};

}  // namespace

std::unique_ptr<Command> make_search_command() { return std::make_unique<SearchCommand>(); }

}  // namespace heaproot
