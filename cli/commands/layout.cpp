#include "cli/command_list.h"
#include "reports/queries/layout_views.h"

namespace heaproot {
namespace {

class LayoutShowCommand final : public SingleInputCommand {
 public:
  Description describe() const override {
    return {.name = "layout show",
            .question = "Which layout table reads this process, and how was it checked?",
            .examples = {"heaproot layout show app.core", "heaproot layout show app.core -o layout.json"},
            .family_question = "Where does the runtime keep things?"};
  }
  std::vector<Option> options() override { return {input_option()}; }
  Result<Report> run(const Context& context) override {
    return check_layout_of(input(), context.analysis).map(layout_show_report);
  }
};

class LayoutDeriveCommand final : public Command {
 public:
  Description describe() const override {
    return {
        "layout derive",
        "What layout table follows from a runtime's debug information?",
        {"heaproot layout derive libcoreclr.so.dbg -o layout.json", "heaproot types app.core --layout layout.json"}};
  }

  std::vector<Option> options() override {
    return {{"file", "FILE", "The runtime's DWARF (libcoreclr.so.dbg) or PDB (coreclr.pdb)", &file_},
            {"--base", "TABLE", "Take what the file cannot tell from here, such as linux-x64-10 (default: the nearest)",
             &base_},
            {"--major", "N", "The runtime's major version (default: that of the base)", &major_}};
  }
  std::vector<std::string> inputs() const override { return {file_}; }

  Result<Report> run(const Context& /*context*/) override {
    std::optional<int> major;
    if (major_) {
      HR_TRY(number, parse_count("--major", *major_, 1, kHighestMajor));
      major = static_cast<int>(number);
    }
    return derive_layout_from(file_, {base_, major}).map(layout_derive_report);
  }

 private:
  std::string file_;
  std::string base_;
  std::optional<std::string> major_;
};

}  // namespace

std::unique_ptr<Command> make_layout_show_command() { return std::make_unique<LayoutShowCommand>(); }
std::unique_ptr<Command> make_layout_derive_command() { return std::make_unique<LayoutDeriveCommand>(); }

}  // namespace heaproot
