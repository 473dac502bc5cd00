#include <fmt/format.h>

#include "base/text.h"
#include "reports/addresses.h"
#include "reports/triage/inspections/inspections.h"

namespace heaproot {
namespace {

constexpr uint64_t kManyExceptions = 100;
constexpr size_t kLongestChain = 8;

bool is_exception(const TypeInfo& type) { return is_a(type, "System.Exception"); }

/// The runtime makes these at start-up, for when it cannot allocate. Only one that was thrown has a stack trace.
bool is_preallocated(const Patient& patient, NodeId exception) {
  constexpr std::array<std::string_view, 5> kTypes = {
      "System.Exception", "System.OutOfMemoryException", "System.StackOverflowException",
      "System.ExecutionEngineException", "System.Threading.ThreadAbortException"};
  return std::ranges::count(kTypes, patient.graph.type_of(exception).name) > 0 &&
         patient.follow(exception, "_stackTrace") == kNoNode && patient.follow(exception, "_message") == kNoNode;
}

struct ExceptionGroup {
  std::vector<NodeId> live;
  uint64_t live_count = 0;
  Crowd all;
};

Finding describe_group(const Patient& patient, const std::vector<std::string>& chain, const ExceptionGroup& group) {
  const NodeId example = group.live.empty() ? group.all.example : group.live.front();
  Finding finding{
      .code = "exceptions",
      .severity = Severity::Note,
      .subject = chain.front(),
      .message = fmt::format("The heap has {} {}, {} of them live.", format_count(group.all.count), chain.front(),
                             format_count(group.live_count)),
      .bytes = group.all.bytes,
      .count = group.all.count,
      .path = patient.path_to(example),
      .advice = "Look for it in the program's log; `heaproot object` shows the fields of one.",
      .data = {{"chain", chain}, {"live", group.live_count}, {"address", address_json(patient.graph, example)}}};
  if (group.live_count >= kManyExceptions) {
    finding.severity = Severity::Warning;
    finding.bytes = patient.retained_by(group.live);
    finding.advice =
        "Something fails again and again, and each failure is kept. Fix the cause, and keep only the last few.";
  }
  if (std::ranges::count(chain, "System.OutOfMemoryException") > 0) {
    finding.severity = Severity::Critical;
    finding.advice =
        "The process has run out of memory, or asked for too much at once. See the other findings, and its memory "
        "limit.";
  }
  const std::vector<std::string> told = exception_chain(patient, example, true);
  if (told.size() > 1 || told != chain) finding.evidence.push_back(fmt::to_string(fmt::join(told, " <- ")));
  return finding;
}

}  // namespace

std::vector<std::string> exception_chain(const Patient& patient, NodeId exception, bool with_messages) {
  std::vector<std::string> chain;
  for (; exception != kNoNode && chain.size() < kLongestChain;
       exception = patient.follow(exception, "_innerException")) {
    const auto message = with_messages ? patient.text(patient.follow(exception, "_message")) : std::nullopt;
    chain.push_back(patient.graph.type_of(exception).source_name + (message ? " " + *message : ""));
  }
  return chain;
}

NodeId exception_of_thread(const Patient& patient, uint32_t thread) {
  if (patient.details == nullptr) return kNoNode;
  const auto [first, end] = patient.details->thread_objects.equal_range(thread);
  for (auto entry = first; entry != end; ++entry) {
    const NodeId node = patient.graph.node_at(entry->second);
    if (node != kNoNode && is_exception(patient.graph.type_of(node))) return node;
  }
  return kNoNode;
}

Findings inspect_exceptions(const Patient& patient) {
  const std::vector<NodeId> exceptions = patient.instances(is_exception);
  Bitset is_inner(patient.graph.node_count());
  for (const NodeId exception : exceptions) {
    const NodeId inner = patient.follow(exception, "_innerException");
    if (inner != kNoNode && inner != exception && patient.is_live(exception) >= patient.is_live(inner))
      is_inner.set(inner);
  }
  std::map<std::vector<std::string>, ExceptionGroup> groups;
  for (const NodeId exception : exceptions) {
    if (is_inner.test(exception) || is_preallocated(patient, exception)) continue;
    ExceptionGroup& group = groups[exception_chain(patient, exception, false)];
    group.all.add(exception, patient.graph.count_of(exception), patient.graph.sizes[exception]);
    if (!patient.is_live(exception)) continue;
    group.live.push_back(exception);
    group.live_count += patient.graph.count_of(exception);
  }
  Findings findings;
  for (const auto& [chain, group] : groups) {
    // Libraries keep a few exceptions ready that were never thrown.
    const bool thrown =
        patient.follow(group.live.empty() ? group.all.example : group.live.front(), "_stackTrace") != kNoNode;
    Finding finding = describe_group(patient, chain, group);
    if (group.all.count >= kManyExceptions ||
        (thrown && (group.live_count > 0 || finding.severity == Severity::Critical)))
      findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace heaproot
