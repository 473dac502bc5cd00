#include "reports/triage/findings_view.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/heaps/loaded_heap.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/path_text.h"

namespace heaproot {
namespace {

constexpr std::array<const char*, 3> kSeverityNames = {"critical", "warning", "info"};
constexpr std::array<const char*, 3> kConfidenceNames = {"certain", "likely", "possible"};

std::string_view consequence_of(std::string_view code) {
  if (code == "gc_in_progress") return "Every figure and path may be wrong.";
  if (code == "missing_metadata" || code == "missing_names")
    return "Figures hold, but inspections that go by names may miss their case.";
  if (code == "missing_roots" || code == "missing_references" || code == "dangling_references")
    return "What no known root reaches may be live or garbage, and a holder may be missing from the paths.";
  if (code == "unreadable_heap" || code == "missing_segments" || code == "gcdump_capped")
    return "Counts and sizes are lower bounds.";
  if (code == "truncated")
    return "Native memory is a lower bound, and inspections miss their case if the names of fields were lost.";
  if (code == "salvaged")
    return "Generations are unknown, the newest objects may be missing, and a collection may have been under way.";
  return "Nothing is known about the managed heap.";
}

Json finding_json(const Finding& finding) {
  Json json = {{"code", finding.code},
               {"severity", kSeverityNames[static_cast<size_t>(finding.severity)]},
               {"confidence", kConfidenceNames[static_cast<size_t>(finding.confidence)]},
               {"subject", finding.subject},
               {"message", finding.message},
               {"bytes", finding.bytes},
               {"count", finding.count},
               {"path", labels_of(finding.path)},
               {"evidence", finding.evidence},
               {"advice", finding.advice},
               {"types", Json::array()}};
  json.update(finding.data);
  return json;
}

Item finding_item(const Finding& finding) {
  Item item{.figures = fmt::format("{:<8} {:>8}", kSeverityNames[static_cast<size_t>(finding.severity)],
                                   finding.bytes > 0 ? format_bytes(finding.bytes) : ""),
            .name = finding.subject,
            .note = fmt::format("{}, {}", finding.code, kConfidenceNames[static_cast<size_t>(finding.confidence)]),
            .path = shortened(finding.path),
            .details = finding.evidence};
  item.details.insert(item.details.begin(), finding.message);
  item.details.push_back(finding.advice);
  return item;
}

}  // namespace

Json damage_json(const Warnings& warnings) {
  Json list = Json::array();
  for (const Warning& warning : warnings) {
    if (warning.partial)
      list.push_back(
          {{"code", warning.code}, {"message", warning.message}, {"consequence", consequence_of(warning.code)}});
  }
  return list;
}

void add_findings(Findings findings, size_t top, Report& report) {
  const bool half_moved = std::ranges::count(report.warnings, "gc_in_progress", &Warning::code) > 0;
  for (Finding& finding : findings) {
    if (finding.code == "crash" || report.complete()) continue;
    finding.confidence = std::max(finding.confidence, half_moved ? Confidence::Possible : Confidence::Likely);
  }
  // A sure finding comes before a larger one that may be by design.
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    return std::tuple(finding.code != "crash", finding.severity, finding.confidence == Confidence::Possible,
                      ~finding.bytes, ~finding.count);
  });
  const auto alarms = static_cast<size_t>(
      std::ranges::count_if(findings, [](const Finding& finding) { return finding.severity != Severity::Note; }));

  using enum Verdict::Tone;
  if (alarms > 0) {
    const Finding& worst = findings.front();
    const bool sure = worst.confidence != Confidence::Possible || worst.severity == Severity::Critical;
    report.verdict = Verdict{sure ? Bad : Unsure, worst.code == "crash"                  ? "Crashed"
                                                  : worst.severity == Severity::Critical ? "Critical"
                                                                                         : "Needs attention"};
    report.summary = worst.message;
  } else if (report.complete()) {
    report.verdict = Verdict{Good, "Healthy"};
    report.summary = "Nothing is wrong that one dump can show.";
  } else {
    report.verdict = Verdict{Unsure, "Incomplete"};
    report.summary = "Nothing is wrong in the part that could be read.";
  }
  report.result["verdict"] = alarms > 0 ? "findings" : report.complete() ? "healthy" : "incomplete";
  report.records.columns = {"severity", "confidence", "code", "subject", "bytes", "count", "message", "advice", "path"};
  ItemList list;
  for (const Finding& finding : std::span(findings).first(std::min(top, findings.size()))) {
    report.records.rows.push_back(finding_json(finding));
    // A suspect and an inspection that agree are one thing to fix.
    const auto same = std::ranges::find_if(list.items, [&](const Item& item) {
      return item.name == finding.subject && item.details.back() == finding.advice;
    });
    if (same == list.items.end()) {
      list.items.push_back(finding_item(finding));
    } else {
      same->details.insert(same->details.end() - 1, finding.message);
    }
  }
  report.result["findings"] = report.records.rows;
  report.result["omitted_findings"] = findings.size() - report.records.rows.size();
  if (!findings.empty()) report.blocks.emplace_back(std::move(list));
  if (findings.size() > top)
    report.blocks.emplace_back(
        Paragraph{fmt::format("   and {}", format_count(findings.size() - top, "lesser finding"))});
}

}  // namespace heaproot
