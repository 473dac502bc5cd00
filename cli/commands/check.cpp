#include "cli/command_list.h"
#include "cli/gate_options.h"
#include "reports/gate/verdict_view.h"

namespace heaproot {
namespace {

class CheckCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "check",
            .question = "May this build ship? Exits with 0 on a pass, 1 on a leak and 3 if it cannot tell",
            .examples = {"heaproot check round-*.hrsnap",
                         "heaproot check before.core after.core --max-growth 5MB --no-live Shop.CartSession",
                         "heaproot check before.core after.core --budget leaks.toml --format junit -o leaks.xml"},
            .rows_for_people = 10,
            .is_gate = true};
  }

  std::vector<Option> options() override {
    std::vector<Option> all = gate_.options();
    all.insert(all.begin(), {"inputs", "INPUT", "Two or more dumps, snapshots or pid:N, oldest first", &inputs_});
    return all;
  }

  std::vector<std::string> inputs() const override {
    std::vector<std::string> all = gate_.files();
    all.insert(all.end(), inputs_.begin(), inputs_.end());
    return all;
  }

  Result<Report> run(const Context& context) override {
    HR_TRY(query, gate_.resolve());
    if (inputs_.size() < 2 && !needs_one_heap(query.budget))
      return fail(ErrorCode::Usage, "growth can be judged only between two or more inputs, oldest first");
    HR_TRY(answer, run_gate({{.paths = inputs_}}, query, {}, context.analysis));
    return gate_report("check", std::move(answer), context.view);
  }

 private:
  std::vector<std::string> inputs_;
  GateOptions gate_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace heaproot
