#include <fmt/format.h>
#include <pugixml.hpp>

#include <sstream>

#include "base/text.h"
#include "reports/gate/gate_text.h"
#include "reports/render/render.h"

namespace heaproot {
namespace {

/// `printable`, and without U+FFFE and U+FFFF, which XML forbids even when escaped.
std::string valid_in_xml(std::string_view text) {
  std::string out = printable(text);
  for (const std::string_view forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (size_t found = out.find(forbidden); found != std::string::npos; found = out.find(forbidden, found))
      out.replace(found, forbidden.size(), "\uFFFD");
  }
  return out;
}

std::string xml_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += valid_in_xml(line) + "\n";
  return text;
}

/// One test suite, which gets its cases one by one.
class JunitSuite {
 public:
  /// `element` is "failure", "error", "skipped", or empty for a pass.
  void add(const std::string& name, const std::string& element, const std::string& type,
           const std::vector<std::string>& lines) {
    ++tests_;
    ++counts_[element];
    pugi::xml_node test = suite_.append_child("testcase");
    test.append_attribute("classname") = "heaproot";
    test.append_attribute("name") = valid_in_xml(name).c_str();
    test.append_attribute("time") = 0;
    if (element.empty()) return;
    pugi::xml_node outcome = test.append_child(element.c_str());
    outcome.append_attribute("message") = valid_in_xml(lines.front()).c_str();
    if (!type.empty()) outcome.append_attribute("type") = valid_in_xml(type).c_str();
    outcome.text() = xml_lines(lines).c_str();
  }

  /// Adds the totals, the summary and the warnings, and returns the document.
  std::string finish(const Report& report) {
    for (pugi::xml_node node : {suite_.parent(), suite_}) {
      node.append_attribute("name") = ("heaproot " + report.command).c_str();
      node.append_attribute("tests") = tests_;
      node.append_attribute("failures") = counts_["failure"];
      node.append_attribute("errors") = counts_["error"];
      node.append_attribute("time") = 0;
    }
    suite_.append_attribute("skipped") = counts_["skipped"];
    std::vector<std::string> warnings;
    for (const Warning& warning : report.warnings)
      warnings.push_back(fmt::format("{}: {}", warning.code, warning.message));
    suite_.append_child("system-out").text() = valid_in_xml(report.summary).c_str();
    suite_.append_child("system-err").text() = xml_lines(warnings).c_str();

    pugi::xml_node declaration = document_.prepend_child(pugi::node_declaration);
    declaration.append_attribute("version") = "1.0";
    declaration.append_attribute("encoding") = "UTF-8";
    std::ostringstream out;
    document_.save(out, "  ");
    return out.str();
  }

 private:
  pugi::xml_document document_;
  pugi::xml_node suite_ = document_.append_child("testsuites").append_child("testsuite");
  std::map<std::string, size_t> counts_;
  size_t tests_ = 0;
};

void add_test_case(JunitSuite& suite, const std::string& series, const Check& check) {
  std::vector<std::string> lines;
  for (const Outcome listed : {Outcome::Leak, Outcome::Inconclusive}) {
    for (const Violation& found : check.violations) {
      if (found.outcome() == listed) std::ranges::move(violation_lines(check, found), std::back_inserter(lines));
    }
  }
  const std::string title = check_title(check.rule, check.subject, series);
  const Outcome outcome = check.outcome();
  if (outcome != Outcome::Pass && lines.empty()) {
    suite.add(title, "skipped", "", {"An input is incomplete."});
  } else {
    const char* element = outcome == Outcome::Pass ? "" : outcome == Outcome::Leak ? "failure" : "error";
    suite.add(title, element, std::string(outcome_name(outcome)), lines);
  }
}

}  // namespace

std::string render_junit(const Report& report) {
  JunitSuite suite;
  std::vector<std::string> obstacles;
  for (const Warning& obstacle : report.gate->obstacles()) obstacles.push_back(obstacle.message);
  suite.add("inputs are complete", obstacles.empty() ? "" : "error", "inconclusive", obstacles);
  for (const JudgedSeries& series : report.gate->series) {
    for (const Check& check : series.judgement.checks) add_test_case(suite, series.inputs.name, check);
  }
  return suite.finish(report);
}

}  // namespace heaproot
