#include <fmt/format.h>

#include "analysis/triage/inspections/exception_chain.h"
#include "analysis/triage/inspections/inspections.h"
#include "base/text.h"
#include "heapgraph/framework/inspected_members.h"

namespace heaproot {
namespace {

/// So many of one kind show a failure that repeats, rather than a few that were handled.
constexpr uint64_t kManyExceptions = 100;

/// Only a preallocated exception that was thrown has a stack trace or a message.
bool is_preallocated(const InspectionContext& context, NodeId exception) {
  return std::ranges::count(well_known::kPreallocatedExceptions, context.graph.type_of(exception).name) > 0 &&
         context.follow(exception, well_known::kExceptionStackTrace) == kNoNode &&
         context.follow(exception, well_known::kExceptionMessage) == kNoNode;
}

struct ExceptionGroup {
  std::vector<NodeId> live;
  uint64_t live_count = 0;
  ObjectTally all;
};

Finding describe_group(const InspectionContext& context, const std::vector<std::string>& chain,
                       const ExceptionGroup& group) {
  const NodeId example = group.live.empty() ? group.all.example : group.live.front();
  const ExceptionDetails details{exception_chain(context, example), group.live_count};
  Finding finding{.code = FindingCode::Exceptions,
                  .severity = Severity::Note,
                  .subject = chain.front(),
                  .message = fmt::format("The heap has {} {}, {} of them live.", format_count(group.all.count),
                                         chain.front(), format_count(group.live_count)),
                  .bytes = group.all.bytes,
                  .count = group.all.count,
                  .path = context.path_to(example),
                  .advice = "Look for it in the program's log; `heaproot object` shows the fields of one.",
                  .details = details};
  if (group.live_count >= kManyExceptions) {
    finding.severity = Severity::Warning;
    finding.bytes = context.retained_by(group.live);
    finding.advice =
        "Something fails again and again, and each failure is kept. Fix the cause, and keep only the last few.";
  }
  if (std::ranges::count(chain, well_known::kOutOfMemoryException) > 0) {
    finding.severity = Severity::Critical;
    finding.advice =
        "The process has run out of memory, or asked for too much at once. See the other findings, and its memory "
        "limit.";
  }
  const std::vector<std::string> described = exception_descriptions(context, example);
  if (described.size() > 1 || described != chain)
    finding.evidence.push_back(fmt::to_string(fmt::join(described, " <- ")));
  std::ranges::move(trace_lines(details.example.trace), std::back_inserter(finding.evidence));
  return finding;
}

}  // namespace

Findings inspect_exceptions(const InspectionContext& context) {
  const ObjectSet exceptions = context.instances(is_exception);
  Bitset is_inner(context.graph.node_count());
  for (const NodeId exception : exceptions) {
    const NodeId inner = context.follow(exception, well_known::kInnerException);
    if (inner != kNoNode && inner != exception && context.is_live(exception) >= context.is_live(inner))
      is_inner.set(inner);
  }
  std::map<std::vector<std::string>, ExceptionGroup> groups;
  for (const NodeId exception : exceptions) {
    if (is_inner.test(exception) || is_preallocated(context, exception)) continue;
    ExceptionGroup& group = groups[exception_types(context, exception)];
    group.all.add(exception, context.graph.count_of(exception), context.graph.sizes[exception]);
    if (!context.is_live(exception)) continue;
    group.live.push_back(exception);
    group.live_count += context.graph.count_of(exception);
  }
  Findings findings;
  for (const auto& [chain, group] : groups) {
    // Libraries keep a few exceptions ready that were never thrown.
    const bool thrown = context.follow(group.live.empty() ? group.all.example : group.live.front(),
                                       well_known::kExceptionStackTrace) != kNoNode;
    Finding finding = describe_group(context, chain, group);
    if (group.all.count >= kManyExceptions ||
        (thrown && (group.live_count > 0 || finding.severity == Severity::Critical)))
      findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace heaproot
