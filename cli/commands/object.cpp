#include "base/typed_values.h"
#include "cli/command_list.h"
#include "reports/queries/object_view.h"

namespace heaproot {
namespace {

class ObjectCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {"object",
            "What are one object's fields, references and referrers?",
            {"heaproot object app.core 0x7f3a2c001f48", "heaproot object app.core 00007f3a2c001f48 --show-values"},
            20,
            1000};
  }

  std::vector<Option> options() override {
    return {input_option(), {"address", "ADDRESS", "Of the object, or of any byte in it", &address_}, page_.option()};
  }

  Result<Report> run(const Context& context) override {
    HR_TRY(address, parse_address(address_));
    HR_TRY(page, page_.page(context));
    return describe_object(input(), {address, context.show_values, page, page}, context.analysis).map(object_report);
  }

 private:
  std::string address_;
  PageChoice page_;
};

}  // namespace

std::unique_ptr<Command> make_object_command() { return std::make_unique<ObjectCommand>(); }

}  // namespace heaproot
