#include "reports/triage/triage_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/shell.h"
#include "base/text.h"
#include "heapgraph/step_labels.h"
#include "reports/figures/dominator_figure.h"
#include "reports/figures/memory_figure.h"
#include "reports/native/account_view.h"
#include "reports/native/native_view.h"
#include "reports/threads/stacks_view.h"
#include "reports/triage/findings_view.h"
#include "reports/triage/memory_view.h"

namespace heaproot {
namespace {

/// The crashed thread and the largest groups. `heaproot threads` lists the rest.
constexpr size_t kThreadGroupsInText = 6;

struct VerdictWords {
  /// The spelling in JSON, which never changes.
  std::string_view code;
  Verdict verdict;
  std::string summary;
};

/// The codes that JSON has for them, and words.
std::vector<std::pair<std::string_view, std::string>> examined_parts(const TriageAnswer& answer) {
  std::vector<std::pair<std::string_view, std::string>> parts;
  if (answer.heap) parts.emplace_back("heap", "the managed heap");
  if (std::ranges::count(answer.skipped, FindingCode::NativeMemory) == 0)
    parts.emplace_back("native_memory", "native memory");
  if (answer.why_no_stacks.empty())
    parts.emplace_back("stacks", "the stacks and locks of " + format_count(answer.examined_threads, "thread"));
  return parts;
}

std::string healthy_sentence(const TriageAnswer& answer) {
  const auto parts = examined_parts(answer);
  std::string text = "Nothing is wrong that one dump can show, in ";
  for (size_t index = 0; index < parts.size(); ++index)
    text += (index == 0 ? "" : index + 1 == parts.size() ? " or " : ", ") + parts[index].second;
  return text + (answer.why_no_stacks.empty() ? "." : "; hangs were not looked for.");
}

Json examined_json(const TriageAnswer& answer) {
  Json codes = Json::array();
  for (const auto& [code, words] : examined_parts(answer)) codes.push_back(code);
  return codes;
}

Json requests_json(const std::vector<EndpointRequests>& requests) {
  Json rows = Json::array();
  for (const auto& [endpoint, count] : requests) rows.push_back({{"endpoint", endpoint}, {"count", count}});
  return rows;
}

Table requests_table(const std::vector<EndpointRequests>& requests, size_t top) {
  Table table{{{"Requests in flight"}, {"Endpoint", Table::Content::Text}}};
  for (const auto& [endpoint, count] : std::span(requests).first(std::min(top, requests.size())))
    table.rows.push_back({format_count(count), endpoint});
  return table;
}

VerdictWords verdict_words(const TriageAnswer& answer) {
  using enum Verdict::Tone;
  const auto with_findings = [&](Verdict::Tone tone, const char* label) {
    return VerdictWords{"findings", {tone, label}, answer.findings.front().message};
  };
  switch (answer.verdict) {
    case TriageVerdict::Crashed: return with_findings(Bad, "Crashed");
    case TriageVerdict::Critical: return with_findings(Bad, "Critical");
    case TriageVerdict::Problem: return with_findings(Bad, "Needs attention");
    case TriageVerdict::PossibleProblem: return with_findings(Unsure, "Needs attention");
    case TriageVerdict::Incomplete:
      return {"incomplete", {Unsure, "Incomplete"}, "Nothing is wrong in the part that could be read."};
    case TriageVerdict::Healthy: break;
  }
  return {"healthy", {Good, "Healthy"}, healthy_sentence(answer)};
}

std::string consequence_of(DamageKind kind) {
  switch (kind) {
    case DamageKind::CollectionUnderWay: return "Every figure and path may be wrong.";
    case DamageKind::NamesLost: return "Figures hold, but inspections that go by names may miss their case.";
    case DamageKind::RootsOrReferencesLost:
      return "What no known root reaches may be live or garbage, and a holder may be missing from the paths.";
    case DamageKind::ObjectsLost: return "Counts and sizes are lower bounds.";
    case DamageKind::CutOff:
      return "Native memory is a lower bound, and inspections miss their case if the names of fields were lost.";
    case DamageKind::Salvaged:
      return "Generations are unknown, the newest objects may be missing, and a collection may have been under way.";
    case DamageKind::NoHeap: break;
  }
  return "Nothing is known about the managed heap.";
}

Json crash_with_exception_json(const TriageAnswer& answer) {
  Json crash = crash_json(answer.positions.crash);
  for (const Finding& finding : answer.findings) {
    if (const auto* details = std::get_if<CrashDetails>(&finding.details))
      crash.update({{"exception", crash_exception_json(*details)}, {"managed_frames", places_json(details->frames)}});
  }
  return crash;
}

Json holders_json(const std::vector<GrowthRoot>& holders) {
  Json rows = Json::array();
  for (const GrowthRoot& root : holders)
    rows.push_back({{"name", root.name},
                    {"bytes", root.bytes.back()},
                    {"native_bytes", root.native.empty() ? Json() : Json(root.native.back())},
                    {"shape", root.shape->code},
                    {"path", labels_of(root.path)}});
  return rows;
}

Json skipped_json(const std::vector<FindingCode>& skipped) {
  Json codes = Json::array();
  for (const FindingCode code : skipped) codes.push_back(finding_code_name(code));
  return codes;
}

Json damage_json(const std::vector<DumpDamage>& damage) {
  Json rows = Json::array();
  for (const auto& [kind, warning] : damage)
    rows.push_back({{"code", warning.code}, {"message", warning.message}, {"consequence", consequence_of(kind)}});
  return rows;
}

/// What comes before the findings: where the memory is, and what the input cannot show.
std::vector<Block> overview_blocks(const TriageAnswer& answer) {
  std::vector<Block> blocks;
  if (answer.memory) blocks.emplace_back(Paragraph{process_line(*answer.memory)});
  if (answer.heap_usage) blocks.emplace_back(heap_usage_table(*answer.heap_usage));
  if (answer.memory) {
    blocks.emplace_back(parts_table(*answer.memory));
    if (std::string remark = account_remark(*answer.memory); !remark.empty())
      blocks.emplace_back(Paragraph{std::move(remark)});
  } else if (answer.process_memory) {
    blocks.emplace_back(process_memory_table(*answer.process_memory));
  }
  if (answer.missing == MissingInput::AllButGraph) {
    blocks.emplace_back(
        Paragraph{fmt::format("This input is a graph alone. Generations, {}a crash, strings, disposed objects and load "
                              "contexts need the dump.",
                              answer.memory ? "" : "native memory, ")});
  } else if (answer.missing == MissingInput::NativeMemory) {
    blocks.emplace_back(Paragraph{
        "This input omits the memory outside the managed heap, so it cannot show a native leak. A full dump can."});
  }
  if (answer.heap && !answer.why_no_stacks.empty()) {
    blocks.emplace_back(Paragraph{fmt::format("Deadlocks and other hangs cannot be seen: {}.", answer.why_no_stacks)});
  } else if (answer.partial_stacks > 0) {
    blocks.emplace_back(Paragraph{fmt::format("Frames are missing from {}, so a hang there may be missed.",
                                              format_count(answer.partial_stacks, "stack"))});
  }
  Table lost{{{"Damage", Table::Content::Text}, {"What it means here", Table::Content::Text}}};
  for (const auto& [kind, warning] : answer.damage) lost.rows.push_back({warning.code, consequence_of(kind)});
  if (!lost.rows.empty()) blocks.emplace_back(std::move(lost));
  return blocks;
}

}  // namespace

Report triage_report(const TriageAnswer& answer, const ViewOptions& view, std::span<const Annotation> annotations) {
  const auto shown = std::span(answer.findings).first(std::min(view.top, answer.findings.size()));
  const size_t omitted = answer.findings.size() - shown.size();
  const VerdictWords words = verdict_words(answer);
  Report report{.command = "triage", .summary = words.summary, .verdict = words.verdict};
  report.records = {{"severity", "confidence", "code", "subject", "bytes", "count", "message", "advice", "path"},
                    findings_json(shown, annotations)};
  report.result = {{"verdict", words.code},
                   {"findings", report.records.rows},
                   {"heap", answer.heap_usage ? heap_usage_json(*answer.heap_usage) : Json()},
                   {"process", answer.process_memory ? process_memory_json(*answer.process_memory) : Json()},
                   {"memory", memory_json(answer.memory)},
                   {"holders", holders_json(answer.holders)},
                   {"crash", crash_with_exception_json(answer)},
                   {"threads", thread_groups_json(answer.positions.groups, view.top)},
                   {"requests", requests_json(answer.requests)},
                   {"examined", examined_json(answer)},
                   {"skipped", skipped_json(answer.skipped)},
                   {"damage", damage_json(answer.damage)},
                   {"omitted_findings", omitted}};

  report.blocks = overview_blocks(answer);
  if (!answer.findings.empty()) report.blocks.emplace_back(findings_list(shown, view, annotations));
  if (omitted > 0)
    report.blocks.emplace_back(Paragraph{fmt::format("   and {}", format_count(omitted, "lesser finding"))});
  if (!answer.requests.empty()) report.blocks.emplace_back(requests_table(answer.requests, view.top));
  if (answer.positions.crash)
    report.blocks.emplace_back(thread_groups_table(answer.positions.groups, kThreadGroupsInText));
  // The analysis has built the dominator tree, so asking for it takes no work.
  if (view.figures && answer.heap)
    report.figures.emplace_back(dominator_figure(answer.heap->graph, answer.heap->dominators({})));

  if (view.figures && answer.memory) report.figures.emplace_back(memory_figure(*answer.memory));
  report.add_warnings(answer.warnings);
  if (!answer.findings.empty() && std::holds_alternative<HangDetails>(answer.findings.front().details)) {
    report.hints.push_back({"See every thread's whole stack, and the locks.", command_line({"threads", answer.path})});
  } else if (std::ranges::count(answer.findings, FindingCode::LeakSuspect, &Finding::code) > 0) {
    report.hints.push_back({"Take another dump later: a leak will have grown, and a cache will not.",
                            command_line({"diff", answer.path, "LATER"})});
  } else if (answer.heap) {
    report.hints.push_back({"See what retains the memory.", command_line({"dominators", answer.path})});
  }
  return report;
}

}  // namespace heaproot
