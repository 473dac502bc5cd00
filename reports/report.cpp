#include "reports/report.h"

#include <algorithm>

namespace heaproot {

std::vector<std::string> Item::lines() const {
  std::vector<std::string> all = details;
  if (!finding.empty()) all.insert(all.begin(), finding);
  if (!fix.empty()) all.push_back(fix);
  return all;
}

bool Report::complete() const { return std::ranges::none_of(warnings, &Warning::partial); }

void Report::add_warnings(const Warnings& more) {
  for (const Warning& warning : more) {
    warnings.push_back(warning);
    for (const Hint& hint : warning.hints) {
      if (std::ranges::find(hints, hint) == hints.end()) hints.push_back(hint);
    }
  }
}

}  // namespace heaproot
