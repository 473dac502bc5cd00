#include "base/cursor.h"
#include "base/file.h"
#include "cli/command_list.h"
#include "cli/manual/manual.h"
#include "cli/output.h"
#include "traces/etl/wpr_profile.h"

namespace heaproot {
namespace {

class GenerateCommand final : public Command {
 public:
  Description describe() const override {
    return {.name = "generate",
            .question = "Print the man page, the completion for a shell, or a profile for WPR",
            .examples = {"heaproot generate man | man -l -", "heaproot generate zsh -o _heaproot"},
            .own_output = "Write here instead of to stdout",
            .owns_stdout = true};
  }

  std::vector<Option> options() override { return {{"what", "WHAT", "man, bash, zsh or wprp", &what_}}; }
  std::vector<std::string> inputs() const override { return {}; }

  Result<Report> run(const Context& context) override {
    if (what_ != "man" && what_ != "bash" && what_ != "zsh" && what_ != "wprp")
      return fail(ErrorCode::Usage, "generate takes man, bash, zsh or wprp, not '" + what_ + "'");
    SharedOptions shared;
    Manual manual{.shared = shared.options()};
    const std::vector<std::unique_ptr<Command>> commands = make_commands();
    for (const auto& command : commands) manual.commands.push_back({command->describe(), command->options()});
    const std::string text = what_ == "wprp" ? std::string(traces::kWprProfile)
                                             : (what_ == "man"    ? man_page
                                                : what_ == "bash" ? bash_completion
                                                                  : zsh_completion)(manual);
    if (!context.output.empty() && context.output != "-") {
      HR_CHECK(replace_file(context.output, as_bytes(text), static_cast<std::filesystem::perms>(0666)));
    } else {
      HR_CHECK(write_to_stdout(text));
    }
    return Report();
  }

 private:
  std::string what_;
};

}  // namespace

std::unique_ptr<Command> make_generate_command() { return std::make_unique<GenerateCommand>(); }

}  // namespace heaproot
