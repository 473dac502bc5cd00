// The inspections of triage, one to a file. Each is silent about a healthy heap; docs/triage.md has their thresholds.
#pragma once

#include "reports/triage/heap_usage.h"

namespace heaproot {

/// `holdings` is the diff from an empty heap to the patient's.
Findings find_leak_suspects(const Patient& patient, const GrowthDiff& holdings);
Findings inspect_fragmentation(const HeapUsage& usage);
Findings inspect_pinning(const Patient& patient);
Findings inspect_arrays(const Patient& patient);
Findings inspect_finalizers(const Patient& patient);
Findings inspect_events(const Patient& patient);
Findings inspect_timers(const Patient& patient);
Findings inspect_async_methods(const Patient& patient);
Findings inspect_exceptions(const Patient& patient);

// These read the process's memory.
Findings inspect_strings(const Patient& patient);
Findings inspect_disposed_objects(const Patient& patient);
Findings inspect_load_contexts(const Patient& patient);

/// The last exception thrown on a thread, or kNoNode.
NodeId exception_of_thread(const Patient& patient, uint32_t thread);
/// "System.IO.IOException", with its message if values were asked for, and then its inner exceptions likewise.
std::vector<std::string> exception_chain(const Patient& patient, NodeId exception, bool with_messages);

/// "3,000 Shop.Order" for each of the commonest names.
std::vector<std::string> commonest(const std::map<std::string, Crowd>& crowds);

}  // namespace heaproot
