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
  const NodeId exception = context == nullptr ? kNoNode : exception_of_thread(*context, crash.crash.thread);
  if (exception == kNoNode) return finding;
  const std::vector<std::string> types = exception_types(*context, exception);
  finding.details = CrashDetails{ExceptionChain{types, context->address_of(exception)}};
  finding.evidence.push_back(
      fmt::format("Its last exception: {}", fmt::join(exception_descriptions(*context, exception), " <- ")));
  // After a fault in native code, the exception is only an earlier one.
  if (!crash.crash.fault_address) {
    finding.message += fmt::format(" Its exception is {}.", types.front());
    finding.advice =
        "Nothing caught the exception. Fix its cause, or catch it where the thread or the async void method starts.";
  }
  return finding;
}

}  // namespace heaproot
