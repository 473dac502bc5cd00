#include "reports/traces/allocation_sites.h"

#include <fmt/format.h>

#include "base/text.h"
#include "heapgraph/names.h"
#include "reports/traces/allocating_stacks.h"

namespace heaproot {
namespace {

// The sites are a side note to a finding, so only the first few are given. `trace alloc` has them all.
constexpr size_t kSiteTypesInJson = 5;
constexpr size_t kSiteStacksInJson = 5;
constexpr size_t kSiteTypesInText = 2;
constexpr size_t kSiteLinesInText = 2;

struct EvidenceWords {
  std::string_view code;
  std::string_view text;
};

EvidenceWords words_for(SiteEvidence evidence) {
  if (evidence == SiteEvidence::OwnObjects) return {"address", "its own objects"};
  if (evidence == SiteEvidence::SurvivingType) return {"surviving_type", "survivors of that type"};
  return {"type", "matched by type"};
}

Json sites_json(const Allocations& allocations, std::span<const SampledTypeMatch> matches) {
  Json sites = Json::array();
  for (const SampledTypeMatch& match : Page{.limit = kSiteTypesInJson}.of(matches)) {
    const AllocatedType& type = match.type;
    sites.push_back({{"type", match.name},
                     {"sampled", true},
                     {"matched_by", words_for(match.evidence).code},
                     {"bytes", type.weight.amount},
                     {"samples", type.weight.samples},
                     {"stacks", allocating_stacks_json(type, allocations.names, kSiteStacksInJson)}});
  }
  return sites;
}

std::vector<std::string> site_lines(const Allocations& allocations, std::span<const SampledTypeMatch> matches) {
  if (matches.empty()) return {"the trace sampled no allocation of its types"};
  std::vector<std::string> lines;
  for (const SampledTypeMatch& match : Page{.limit = kSiteTypesInText}.of(matches)) {
    const AllocatedType& type = match.type;
    lines.push_back(fmt::format("{} is allocated by (sampled, {}; ~{} in {}):", short_type_name(match.name),
                                words_for(match.evidence).text, format_bytes(type.weight.amount),
                                format_count(type.weight.samples, "sample")));
    for (const std::string& line : allocating_stack_lines(type, allocations.names, kSiteLinesInText))
      lines.push_back("  " + line);
  }
  return lines;
}

}  // namespace

Annotation allocation_annotation(const AllocationIndex& trace, std::span<const SampledTypeMatch> matches,
                                 bool lists_types) {
  const Allocations& allocations = trace.allocations();
  Annotation annotation;
  annotation.members["allocations"] = sites_json(allocations, matches);
  // A trace without samples gets one warning, rather than a line for each finding.
  if (lists_types && trace.has_samples()) annotation.lines = site_lines(allocations, matches);
  return annotation;
}

Warnings allocation_site_warnings(const AllocationIndex& trace) {
  Warnings warnings = trace.allocations().trace.all_warnings();
  if (!trace.has_samples()) {
    warnings.push_back({"no_allocation_samples",
                        "the trace has no allocation samples",
                        false,
                        {{"Record them.", "heaproot trace collect -p PID --profile alloc -o app.nettrace"}}});
  }
  for (Warning& warning : warnings) {
    warning.partial = false;
    warning.message = "--trace: " + warning.message;
  }
  return warnings;
}

}  // namespace heaproot
