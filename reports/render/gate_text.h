// Words for the entries of a gate's result, shared by JUnit and SARIF.
#pragma once

#include <fmt/format.h>

#include "reports/report.h"

namespace heaproot {

/// The same from run to run, so that a CI server can follow it.
inline std::string check_title(const Json& check) {
  std::string title = check["rule"];
  if (check["subject"].is_string()) title += " " + check["subject"].get<std::string>();
  if (check["series"].is_string()) title += " in " + check["series"].get<std::string>();
  return title;
}

inline std::vector<std::string> violation_lines(const Json& violation) {
  std::vector<std::string> lines = {violation["message"]};
  const std::vector<std::string> path = violation["path"];
  if (!path.empty()) lines.push_back(fmt::format("Path: {}", fmt::join(path, " -> ")));
  if (violation["advice"].is_string()) lines.push_back(violation["advice"]);
  return lines;
}

}  // namespace heaproot
