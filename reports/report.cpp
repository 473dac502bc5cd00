#include "reports/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "dumpreader/base/shell.h"

namespace heaproot {

bool Report::complete() const { return std::ranges::none_of(warnings, &Warning::partial); }

void Report::add_warnings(const Warnings& more) {
  for (const Warning& warning : more) {
    warnings.push_back(warning);
    for (const Hint& hint : warning.hints) {
      if (std::ranges::find(hints, hint) == hints.end()) hints.push_back(hint);
    }
  }
}

std::string command_line(const std::vector<std::string>& arguments) {
  std::string line = "heaproot";
  for (const std::string& argument : arguments) line += " " + shell_word(argument);
  return line;
}

std::string format_share(double part, double whole) {
  const double percent = whole == 0 ? 0 : 100 * part / whole;
  return percent > 0 && percent < 1 ? "<1%" : fmt::format("{:.0f}%", percent);
}

}  // namespace heaproot
