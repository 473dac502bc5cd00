#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analysis/sites/repository_paths.h"
#include "base/text.h"
#include "heapgraph/diff/signature.h"
#include "heapgraph/step_labels.h"
#include "reports/gate/gate_text.h"
#include "reports/render/render.h"

namespace heaproot {
namespace {

/// In SARIF's plain text, braces mark a placeholder and "[text](target)" a link.
Json sarif_message(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    if (!text.empty()) text += '\n';
    for (const char letter : printable(line)) {
      if (letter == '(' && text.ends_with(']')) text += ' ';
      text.append(letter == '{' || letter == '}' ? 2 : 1, letter);
    }
  }
  return {{"text", text}};
}

std::string uri_of(const std::string& file) {
  const std::filesystem::path path = std::filesystem::path(file).lexically_normal();
  std::string uri = !path.is_absolute() ? "" : path.has_root_name() ? "file:///" : "file://";
  for (const char letter : path.generic_string()) {
    const bool plain = std::isalnum(static_cast<uint8_t>(letter)) != 0 || contains("/-._~", {&letter, 1}) ||
                       (letter == ':' && path.is_absolute());
    uri += plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<uint8_t>(letter));
  }
  return uri;
}

std::filesystem::path working_folder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

class SarifRun {
 public:
  /// Code scanning drops a result that has no file, so one that has no source line stands in the budget.
  explicit SarifRun(const GateAnswer& gate)
      : uri_(uri_of(!gate.budget.file.empty() ? gate.budget.file
                    : gate.series.empty()     ? "heaproot"
                                              : gate.series.back().inputs.paths.back())) {}

  /// `subject` tells it from the rule's other results, in every run.
  Json& add(const std::string& rule, const std::string& subject, const char* level,
            const std::vector<std::string>& lines, BudgetLine line) {
    auto known = std::ranges::find(rule_ids_, rule);
    if (known == rule_ids_.end()) known = rule_ids_.insert(known, rule);
    const Json file = {{"artifactLocation", {{"uri", uri_}}},
                       {"region", {{"startLine", std::max<BudgetLine>(line, 1)}}}};
    // GitHub's code scanning reads only this fingerprint, whose form is a hash and a count of its occurrences.
    const std::string hash = signature_of(rule + ' ' + subject);
    const Json fingerprints = {{"primaryLocationLineHash", fmt::format("{}:{}", hash, ++occurrences_[hash])}};
    return results.emplace_back(Json{{"ruleId", rule},
                                     {"ruleIndex", known - rule_ids_.begin()},
                                     {"level", level},
                                     {"message", sarif_message(lines)},
                                     {"locations", Json::array({{{"physicalLocation", file}}})},
                                     {"partialFingerprints", fingerprints}});
  }

  void add_violations(const JudgedSeries& series, Outcome outcome) {
    for (const Check& check : series.judgement.checks) {
      for (const Violation& found : check.violations) {
        if (found.outcome() == outcome) add_violation(series.inputs.name, check, found);
      }
    }
  }

  Json rules() const {
    Json list = Json::array();
    for (const std::string& id : rule_ids_) {
      const char* text = id == "inconclusive"       ? "The leak gate cannot tell"
                         : id == "unused_allowance" ? "An allowance excused nothing"
                                                    : "Live memory exceeds its budget";
      list.push_back({{"id", id}, {"shortDescription", {{"text", text}}}});
    }
    return list;
  }

  Json results = Json::array();

 private:
  /// To the likeliest line that adds to the field, where a pull request shows it. The budget's line stays related.
  void move_to_site(const CodeSites& sites, Json& entry) {
    if (sites.sites.empty() || sites.sites.front().action != SiteAction::Adds) return;
    const CodePlace& place = sites.sites.front().place;
    const std::optional<std::string> file = place.line != 0 ? repository_.find(place.file) : std::nullopt;
    if (!file) return;
    entry["relatedLocations"] = entry["locations"];
    entry["locations"][0]["physicalLocation"] = {{"artifactLocation", {{"uri", uri_of(*file)}}},
                                                 {"region", {{"startLine", place.line}}}};
  }

  void add_violation(const std::string& series, const Check& check, const Violation& found) {
    const bool is_of_root = found.root != nullptr && found.subject == found.root->name;
    Json& entry = add(check.rule, series + ' ' + (is_of_root ? found.root->signature : found.subject),
                      found.is_certain() ? "error" : "warning", violation_lines(check, found), check.line);
    if (found.root != nullptr && found.root->sites) move_to_site(*found.root->sites, entry);
    const std::string& name = found.root != nullptr ? found.root->name : found.subject;
    if (!name.empty()) entry["locations"][0]["logicalLocations"] = Json::array({{{"fullyQualifiedName", name}}});
    entry["partialFingerprints"]["heaprootSubject/v1"] = check_title(check.rule, found.subject, series);
    entry["properties"] = {{"outcome", outcome_name(found.outcome())},
                           {"measured", found.measured},
                           {"budget", found.budget},
                           {"unit", unit_name(found.unit)},
                           {"path", labels_of(found.path)}};
  }

  std::string uri_;
  RepositoryPaths repository_{working_folder()};
  std::vector<std::string> rule_ids_;
  std::map<std::string, int> occurrences_;
};

}  // namespace

std::string render_sarif(const Report& report) {
  const GateAnswer& gate = *report.gate;
  SarifRun run(gate);
  for (const Outcome outcome : {Outcome::Leak, Outcome::Inconclusive}) {
    for (const JudgedSeries& series : gate.series) run.add_violations(series, outcome);
  }
  // As results, because viewers take a run without any for a clean one.
  for (const Warning& obstacle : gate.obstacles())
    run.add("inconclusive", obstacle.code, "error", {obstacle.message}, 0);
  for (const JudgedSeries& series : gate.series) {
    for (const auto& [allowance, bytes, used, native] : series.judgement.allowances) {
      if (!used)
        run.add("unused_allowance", allowance.subject(), "note",
                {fmt::format("The allowance for {} excused nothing.", allowance.subject())}, allowance.line);
    }
  }
  Json notifications = Json::array();
  for (const Warning& warning : report.warnings)
    notifications.push_back(
        {{"level", warning.partial ? "error" : "warning"}, {"message", sarif_message({warning.message})}});
  const Json only = {
      {"tool", {{"driver", {{"name", "heaproot"}, {"version", HEAPROOT_VERSION}, {"rules", run.rules()}}}}},
      {"invocations", Json::array({{{"executionSuccessful", gate.outcome() != Outcome::Inconclusive},
                                    {"toolExecutionNotifications", notifications}}})},
      {"results", run.results},
      {"properties", {{"verdict", outcome_name(gate.outcome())}}}};
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({only})}};
  return log.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace heaproot
