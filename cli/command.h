// A command is a description, a list of options and a function to run. Parsing and output are shared by all commands.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/analysis_options.h"
#include "analysis/page.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

inline constexpr std::string_view kPurpose = "Finds memory leaks in .NET programs, and names the field that holds them";

struct Option {
  /// "--type", "-o,--output", a bare name for a positional argument, which is then required, or "--" for all the words
  /// after those two dashes.
  std::string names;
  std::string value_name;
  std::string help;
  std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*> target;

  bool is_positional() const { return !names.starts_with('-'); }
  bool is_flag() const { return std::holds_alternative<bool*>(target); }
  bool is_list() const { return std::holds_alternative<std::vector<std::string>*>(target); }
  /// "-o" and "--output".
  std::vector<std::string> spellings() const;
  /// Sets the target, or adds to it if it is a list. Not for a flag.
  void store(const std::string& value) const;
};

/// What a command gets from the options that all commands share.
struct Context {
  AnalysisOptions analysis;
  ViewOptions view;
  bool show_values = false;
  /// `-o`, for a command that writes a file of its own.
  std::string output;
  /// "csv" or "jsonl" if the command is to stream its rows. The report is then not written.
  std::string row_format;
  bool wants_json = false;
  /// The shared options that change answers, as they were given.
  std::vector<std::string> shared_words;
  /// Shows a report at once, for a command that keeps running.
  std::function<void(const Report&)> show;
  /// A line of progress, on stderr unless `--quiet` is given.
  std::function<void(const std::string&)> tell;
};

class Command {
 public:
  struct Description {
    /// One word, or two for a member of a family: "trace gc".
    std::string name;
    std::string question;
    std::vector<std::string> examples;
    /// The default of `--top`, in the formats that people read and in JSON and CSV.
    size_t rows_for_people = 20;
    size_t rows_for_programs = SIZE_MAX;
    /// If not empty, `-o` names a file that the command itself writes, and this is the option's help.
    std::string own_output;
    /// The help line of the whole family. Only its first member sets it.
    std::string family_question;
    /// Whether its verdict decides the exit status, and can be written as JUnit or SARIF.
    bool is_gate = false;
    /// Whether it writes csv and jsonl itself, row by row. The rows can hold secrets, so their file is private.
    bool streams_rows = false;
    /// Whether it writes to stdout itself, and has no report.
    bool owns_stdout = false;
  };

  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual Description describe() const = 0;
  /// Each option points to a member of the command, where parsing stores its value.
  virtual std::vector<Option> options() = 0;
  /// The files that it reads, which output must not replace.
  virtual std::vector<std::string> inputs() const = 0;
  virtual Result<Report> run(const Context& context) = 0;
};

/// Runs the command, and turns running out of memory into an error.
Result<Report> run_command(Command& command, const Context& context);

/// Points to `--help` if the usage was wrong and there is no better hint. `command` may be empty.
Error with_usage_hint(Error error, const std::string& command);

/// A command whose first argument is its only input.
class SingleInputCommand : public Command {
 public:
  std::vector<std::string> inputs() const override { return {input_}; }

 protected:
  Option input_option() {
    return {"input", "INPUT", "A dump, a snapshot or a .gcdump, compressed or not, or pid:N", &input_};
  }
  const std::string& input() const { return input_; }

 private:
  std::string input_;
};

/// A running process, chosen by its id (`-p`) or its name (`-n`).
struct ProcessChoice {
  std::optional<std::string> pid;
  std::optional<std::string> name;

  std::vector<Option> options();
  Result<uint32_t> resolve() const;
};

inline Option sample_option(std::optional<std::string>& target) {
  return {"--sample", "N", "Keep about N objects and fold the rest; totals stay exact", &target};
}

inline Option without_option(std::vector<std::string>& target) {
  return {"--without", "PATH", "Answer as if this field were cleared, such as Cart._items; may be repeated", &target};
}

/// `--skip`, which with `--top` chooses a page of a list.
struct PageChoice {
  std::string skip = "0";

  Option option() { return {"--skip", "N", "Leave out so many rows before those that are listed", &skip}; }
  Result<Page> page(const Context& context) const;
};

/// Parses a whole number within bounds. Errors name `option`.
Result<size_t> parse_count(std::string_view option, const std::string& text, size_t least, size_t most);
Result<std::optional<uint64_t>> parse_sample(const std::optional<std::string>& text);
Result<std::optional<Bytes>> parse_optional_size(const std::optional<std::string>& text);

}  // namespace heaproot
