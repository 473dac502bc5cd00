// A page of the explorer: a report with links, inside what leads from one question to the next.
#pragma once

#include <functional>

#include "reports/report.h"

namespace heaproot {

struct ExplorerFrame {
  /// A box in which one argument of the question can be changed.
  struct Box {
    std::string name;
    std::string label;
    std::string example;
  };
  struct Tab {
    std::string label;
    std::string url;
    bool is_current = false;
  };

  /// The URL of a question about the same input.
  std::function<std::string(const Question&)> url_of;
  /// What every form must send besides its question.
  std::vector<std::pair<std::string, std::string>> fixed_arguments;
  std::vector<Tab> views;
  /// Empty if there is only one.
  std::vector<Tab> inputs;

  Question question;
  std::vector<Box> boxes;
  uint64_t rows_per_page = 0;
  /// The command line that gives the same answer.
  std::string command;
};

std::string render_explorer_page(const ExplorerFrame& frame, const Result<Report>& answer);
/// For an answer that is not there yet. Its script asks for the progress, and loads the page again when it is.
std::string render_waiting_page(const ExplorerFrame& frame);

}  // namespace heaproot
