#include <fmt/format.h>

#include "analysis/native/crash_text.h"
#include "analysis/triage/inspections/exception_chain.h"
#include "analysis/triage/inspections/inspections.h"

namespace heaproot {
namespace {

/// The last exception thrown on a thread, or kNoNode.
NodeId exception_of_thread(const InspectionContext& context, uint32_t thread) {
  if (context.details == nullptr) return kNoNode;
  const auto [first, end] = context.details->thread_objects.equal_range(thread);
  for (auto entry = first; entry != end; ++entry) {
    const NodeId node = context.graph.node_at(entry->second);
    if (node != kNoNode && is_exception(context.graph.type_of(node))) return node;
  }
  return kNoNode;
}

}  // namespace

Finding describe_crash(const ResolvedCrash& crash, const InspectionContext* context) {
  Finding finding{.code = FindingCode::Crash,
                  .severity = Severity::Critical,
                  .subject = crash.code.name,
                  .message = crash_sentence(crash),
                  .advice = "Send this report and the dump to the owner of the code at that position.",
                  .details = CrashDetails()};
  for (const auto& [label, text] : crash_lines(crash))
    finding.evidence.push_back(label.empty() ? text : fmt::format("{}: {}", label, text));
  if (context == nullptr) return finding;
  auto& details = std::get<CrashDetails>(finding.details);
  if (const ThreadStack* thread = context->threads.thread(crash.crash.thread);
      thread != nullptr && !thread->frames.empty()) {
    for (const uint32_t frame : thread->frames) details.frames.push_back(context->threads.places[frame]);
    finding.evidence.emplace_back(thread->whole ? "Its managed stack:" : "Its managed stack, with frames missing:");
    std::ranges::move(trace_lines(details.frames), std::back_inserter(finding.evidence));
  }
  const NodeId exception = exception_of_thread(*context, crash.crash.thread);
  if (exception == kNoNode) return finding;
  const ExceptionChain& chain = details.exception.emplace(exception_chain(*context, exception));
  finding.evidence.push_back(
      fmt::format("Its last exception: {}", fmt::join(exception_descriptions(*context, exception), " <- ")));
  std::ranges::move(trace_lines(chain.trace), std::back_inserter(finding.evidence));
  // After a fault in native code, the exception is only an earlier one.
  if (!crash.crash.fault_address) {
    finding.message += fmt::format(" Its exception is {}.", chain.types.front());
    finding.advice =
        "Nothing caught the exception. Fix its cause, or catch it where the thread or the async void method starts.";
  }
  return finding;
}

}  // namespace heaproot
