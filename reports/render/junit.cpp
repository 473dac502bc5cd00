#include <fmt/format.h>

#include "base/text.h"
#include "reports/render/gate_text.h"
#include "reports/render/render.h"

namespace heaproot {
namespace {

std::string xml_text(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    const bool special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    out += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
    // U+FFFE and U+FFFF are not allowed in XML.
    if (out.ends_with("\xEF\xBF\xBE") || out.ends_with("\xEF\xBF\xBF")) out.back() = '\xBD';
  }
  return out;
}

struct JunitSuite {
  std::string cases;
  std::map<std::string_view, size_t> counts;
  size_t tests = 0;

  /// `element` is "failure", "error", "skipped", or empty for a pass.
  void add(const std::string& name, std::string_view element, const std::string& type,
           const std::vector<std::string>& lines) {
    ++tests;
    ++counts[element];
    cases += fmt::format(R"(    <testcase classname="heaproot" name="{}" time="0")", xml_text(name));
    if (element.empty()) {
      cases += "/>\n";
      return;
    }
    cases += fmt::format(">\n      <{} message=\"{}\"{}>", element, xml_text(lines.front()),
                         type.empty() ? "" : fmt::format(" type=\"{}\"", xml_text(type)));
    for (const std::string& line : lines) cases += xml_text(line) + "\n";
    cases += fmt::format("</{}>\n    </testcase>\n", element);
  }
};

}  // namespace

std::string render_junit(const Report& report) {
  const Json& result = report.result;
  JunitSuite suite;
  std::vector<std::string> obstacles;
  for (const Json& obstacle : result["obstacles"]) obstacles.push_back(obstacle["message"]);
  suite.add("inputs are complete", obstacles.empty() ? "" : "error", "inconclusive", obstacles);

  for (size_t index = 0; index < result["checks"].size(); ++index) {
    const Json& check = result["checks"][index];
    std::vector<std::string> lines;
    for (const char* list : {"violations", "doubts"}) {
      for (const Json& found : result[list]) {
        if (found["check"] == index) std::ranges::move(violation_lines(found), std::back_inserter(lines));
      }
    }
    const std::string outcome = check["outcome"];
    if (outcome != "pass" && lines.empty()) {
      suite.add(check_title(check), "skipped", "", {"An input is incomplete."});
    } else {
      suite.add(check_title(check), outcome == "pass" ? "" : outcome == "leak" ? "failure" : "error", outcome, lines);
    }
  }
  std::string warnings;
  for (const Warning& warning : report.warnings)
    warnings += xml_text(fmt::format("{}: {}", warning.code, warning.message)) + "\n";
  const std::string counts = fmt::format(R"(name="heaproot {}" tests="{}" failures="{}" errors="{}" time="0")",
                                         report.command, suite.tests, suite.counts["failure"], suite.counts["error"]);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0} skipped=\"{1}\">\n{2}"
      "    <system-out>{3}</system-out>\n    <system-err>{4}</system-err>\n  </testsuite>\n</testsuites>\n",
      counts, suite.counts["skipped"], suite.cases, xml_text(report.summary), warnings);
}

}  // namespace heaproot
