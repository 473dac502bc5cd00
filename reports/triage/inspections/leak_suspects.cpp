#include <fmt/format.h>

#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"
#include "reports/addresses.h"
#include "reports/queries/growth_root_view.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

constexpr Bytes kSmallestSuspect = 10'000'000;
constexpr Bytes kSmallestCritical = 100'000'000;
constexpr uint64_t kManyEntries = 1000;

/// By the dominator tree: what letting go of the field would free, and the object in it that retains most.
void add_retention(const Patient& patient, const GrowthRoot& root, Finding& finding) {
  std::vector<NodeId> held;
  for (NodeId node = 0; node < patient.graph.node_count(); ++node) {
    if (patient.places[node] == root.blamed) held.push_back(node);
  }
  if (held.empty()) return;
  const NodeId largest =
      std::ranges::max(held, {}, [&](NodeId node) { return patient.dominators.retained_size(node); });
  const Bytes retained = patient.retained_by(held);
  finding.data["retained"] = retained;
  finding.data["address"] = address_json(patient.graph, largest);
  if (patient.dominators.retained_size(largest) * 2 > retained) {
    finding.evidence.push_back(fmt::format(
        "gathers in {} at {}, which retains {}", short_type_name(patient.graph.type_of(largest).source_name),
        address_text(patient.graph, largest), format_bytes(patient.dominators.retained_size(largest))));
  }
  for (const Owner& owner : std::span(root.owners).first(std::min(root.owners.size(), kMostExamples)))
    finding.evidence.push_back("also held by " + owner.name);
}

Finding describe_suspect(const Patient& patient, GrowthRoot root) {
  // With no earlier heap to tell by, a comparer that a static shares with a dictionary passes for a share in all of it.
  std::erase_if(root.owners,
                [](const Owner& owner) { return owner.path.size() == 1 && is_framework_name(owner.name); });
  const Bytes bytes = root.bytes.back();
  const Bytes live = patient.dominators.live_bytes();
  const LeakShape& shape = *root.shape;
  const uint64_t entries = root.entries.empty() ? 0 : root.entries.back();
  const std::string kind = entries == 0
                               ? std::string(shape.noun)
                               : fmt::format("{}, {}", shape.noun, format_count(entries, shape.entry, shape.entries));
  Finding finding{.code = shape.is_look_alike() ? "look_alike" : "leak_suspect",
                  .severity = shape.is_look_alike()                             ? Severity::Note
                              : bytes >= kSmallestCritical && bytes * 2 >= live ? Severity::Critical
                                                                                : Severity::Warning,
                  .confidence = shape.is_look_alike() || (shape.is_rarely_meant() && entries >= kManyEntries)
                                    ? Confidence::Likely
                                    : Confidence::Possible,
                  .subject = root.name,
                  .message = fmt::format("{} holds {} of the live heap ({}){}.", root.name,
                                         format_share(static_cast<double>(bytes), static_cast<double>(live)), kind,
                                         shape.is_look_alike() ? ", and is no leak" : ""),
                  .bytes = bytes,
                  .count = entries,
                  .path = root.path,
                  .advice = std::string(shape.advice)};
  const Json view = growth_root_json(root);
  for (const char* key : {"field", "root_kind", "conservative", "owners", "shape", "application_type"})
    finding.data[key] = view[key];
  std::vector<std::string> holdings;
  for (const TypeChange& type : std::span(root.types).first(std::min(root.types.size(), kMostExamples))) {
    finding.data["types"].push_back(
        {{"name", type.name}, {"source_name", type.source_name}, {"count", type.objects}, {"bytes", type.bytes}});
    if (static_cast<Bytes>(type.bytes) * 100 >= bytes)
      holdings.push_back(fmt::format("{} {}", format_count(type.objects), short_type_name(type.source_name)));
  }
  if (!holdings.empty()) finding.evidence.push_back(fmt::format("holds {}", fmt::join(holdings, ", ")));
  add_retention(patient, root, finding);
  return finding;
}

}  // namespace

Findings find_leak_suspects(const Patient& patient, const GrowthDiff& holdings) {
  const Bytes least = std::max(kSmallestSuspect, patient.dominators.live_bytes() / 10);
  Findings findings;
  for (const auto* list : {&holdings.growth, &holdings.look_alikes}) {
    for (const GrowthRoot& root : *list) {
      if (root.bytes.back() >= least) findings.push_back(describe_suspect(patient, root));
    }
  }
  return findings;
}

}  // namespace heaproot
