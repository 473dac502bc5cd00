#include <fmt/format.h>

#include "analysis/heaps/address_text.h"
#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/catalogue.h"
#include "heapgraph/names.h"

namespace heaproot {
namespace {

/// A field is a suspect if it holds much in itself and beside the live heap. An idle service has a few megabytes.
constexpr Bytes kSmallestSuspect = 10'000'000;
constexpr Bytes kSuspectPartOfLive = 10;
/// It is critical if it holds most of a heap that is large enough to endanger the process.
constexpr Bytes kSmallestCritical = 100'000'000;
constexpr Bytes kCriticalPartOfLive = 2;
/// With so many entries, a shape that is rarely meant to be large, such as an event, is a likely leak.
constexpr uint64_t kManyEntries = 1000;

/// Such a leak is worth finding while it is still small. Shapes that have an inspection of their own are left to it.
bool is_suspect_by_count(const GrowthRoot& root) {
  constexpr std::array kInspected = {&shapes::kEvent,     &shapes::kTimers,       &shapes::kContinuations,
                                     &shapes::kFinalizer, &shapes::kLoadContexts, &shapes::kHandles};
  return root.shape->is_rarely_meant() && std::ranges::count(kInspected, root.shape) == 0 && !root.entries.empty() &&
         root.entries.back() >= kManyEntries * std::max<uint64_t>(root.containers, 1);
}

Severity suspect_severity(const GrowthRoot& root, Bytes live) {
  if (root.shape->is_look_alike()) return Severity::Note;
  const Bytes bytes = root.weight().back();
  return bytes >= kSmallestCritical && bytes * kCriticalPartOfLive >= live ? Severity::Critical : Severity::Warning;
}

/// Also adds to `evidence` the object that retains most of it, if there is one, and the other holders.
std::optional<SuspectRetention> measure_retention(const InspectionContext& context, const GrowthRoot& root,
                                                  std::vector<std::string>& evidence) {
  // The application's field may only refer to a library's container that another path was assigned.
  const OwnerPathId held_at =
      context.owners.is_within(root.accumulation, root.blamed) ? root.blamed : root.accumulation;
  std::vector<NodeId> held;
  for (NodeId node = 0; node < context.graph.node_count(); ++node) {
    if (context.owner_paths[node] == held_at) held.push_back(node);
  }
  if (held.empty()) return std::nullopt;
  const NodeId largest = std::ranges::max(held, {}, [&](NodeId node) { return context.dominators.weight_of(node); });
  const Bytes retained = context.retained_by(held);
  if (context.dominators.retained_size(largest) * 2 > retained) {
    evidence.push_back(fmt::format(
        "gathers in {} at {}, which retains {}", short_type_name(context.graph.type_of(largest).source_name),
        address_text(context.graph, largest), format_bytes(context.dominators.weight_of(largest))));
  }
  for (const Owner& owner : std::span(root.owners).first(std::min(root.owners.size(), kMostExamples)))
    evidence.push_back("also held by " + owner.name);
  return SuspectRetention{retained, context.address_of(largest)};
}

Finding describe_suspect(const InspectionContext& context, GrowthRoot root) {
  const Bytes bytes = root.weight().back();
  const Bytes live = context.dominators.weight_of(context.dominators.top());
  const LeakShape& shape = *root.shape;
  const uint64_t entries = root.entries.empty() ? 0 : root.entries.back();
  const std::string kind = entries == 0
                               ? std::string(shape.noun)
                               : fmt::format("{}, {}", shape.noun, format_count(entries, shape.entry, shape.entries));
  Finding finding{.code = shape.is_look_alike() ? FindingCode::LookAlike : FindingCode::LeakSuspect,
                  .severity = suspect_severity(root, live),
                  .confidence = shape.is_look_alike() || (shape.is_rarely_meant() && entries >= kManyEntries)
                                    ? Confidence::Likely
                                    : Confidence::Possible,
                  .subject = root.name,
                  .message = fmt::format("{} holds {} of the live heap{} ({}){}.", root.name,
                                         format_share(static_cast<double>(bytes), static_cast<double>(live)),
                                         context.dominators.native_matters() ? " and its native memory" : "", kind,
                                         shape.is_look_alike() ? ", and is no leak" : ""),
                  .bytes = root.bytes.back(),
                  .count = entries,
                  .path = root.path,
                  .advice = root.advice(),
                  .native = bytes - root.bytes.back()};
  std::vector<std::string> holdings;
  for (const TypeChange& type : std::span(root.types).first(std::min(root.types.size(), kMostExamples))) {
    finding.types.push_back({type.name, type.source_name, type.objects, type.bytes});
    if (static_cast<Bytes>(type.bytes + type.native) * kSmallestPartInEvidence >= bytes)
      holdings.push_back(fmt::format("{} {}", format_count(type.objects), short_type_name(type.source_name)));
  }
  if (!holdings.empty()) finding.evidence.push_back(fmt::format("holds {}", fmt::join(holdings, ", ")));
  if (finding.native * kSmallestPartInEvidence >= bytes)
    finding.evidence.push_back(format_bytes(finding.native) +
                               " of it is native, by inference from pointers in those objects");
  const std::optional<SuspectRetention> retention = measure_retention(context, root, finding.evidence);
  finding.details = SuspectDetails{std::move(root), retention};
  return finding;
}

}  // namespace

Findings find_leak_suspects(const InspectionContext& context, const GrowthDiff& holdings) {
  const Bytes least =
      std::max(kSmallestSuspect, context.dominators.weight_of(context.dominators.top()) / kSuspectPartOfLive);
  Findings findings;
  for (const auto* list : {&holdings.growth, &holdings.look_alikes}) {
    for (const GrowthRoot& root : *list) {
      if (root.weight().back() >= least || is_suspect_by_count(root))
        findings.push_back(describe_suspect(context, root));
    }
  }
  return findings;
}

}  // namespace heaproot
