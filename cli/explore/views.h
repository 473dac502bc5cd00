// The explorer's views. Each is a command that only reads, with those of its arguments that a URL may set.
#pragma once

#include "cli/command.h"
#include "reports/render/html/explorer_page.h"

namespace heaproot::explore {

struct View {
  std::string command;
  size_t rows_per_page = 0;
  std::vector<ExplorerFrame::Box> boxes;
  /// Those that have no box.
  std::vector<std::string> other_arguments;
};

/// Null if there is none.
const View* find_view(const std::string& command);

/// A command with its arguments stored.
struct BoundCommand {
  std::unique_ptr<Command> command;
  /// What comes after `heaproot` on a command line that does the same.
  std::vector<std::string> words;
};

/// `inputs` are the server's, so a URL can name no file. Fails for an argument that the view does not have.
Result<BoundCommand> bind_question(const View& view, const Question& question, std::span<const std::string> inputs);

}  // namespace heaproot::explore
