// An inspection looks for one kind of trouble, and is silent about a healthy process. Each has a file, which starts
// with its thresholds; docs/triage.md lists them for users.
#pragma once

#include "analysis/native/native_positions.h"
#include "analysis/triage/context/heap_usage.h"
#include "analysis/triage/context/inspection_context.h"
#include "analysis/triage/context/process_memory.h"
#include "analysis/triage/inspections/finding.h"
#include "analysis/triage/inspections/object_tally.h"
#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

/// `holdings` is the diff from an empty heap to the inspected one.
Findings find_leak_suspects(const InspectionContext& context, const GrowthDiff& holdings);
Findings inspect_fragmentation(const HeapUsage& usage);
Findings inspect_pinning(const InspectionContext& context);
Findings inspect_arrays(const InspectionContext& context);
Findings inspect_finalizers(const InspectionContext& context);
Findings inspect_events(const InspectionContext& context);
Findings inspect_timers(const InspectionContext& context);
Findings inspect_async_methods(const InspectionContext& context);
Findings inspect_exceptions(const InspectionContext& context);

// These need the stacks.
Findings inspect_locks(const InspectionContext& context);
Findings inspect_thread_pool(const InspectionContext& context);

// These read the process's memory.
Findings inspect_strings(const InspectionContext& context);
Findings inspect_disposed_objects(const InspectionContext& context);
Findings inspect_load_contexts(const InspectionContext& context);

Findings inspect_account(const MemoryGrowth& memory);
/// For a dump that has no account, as when it is cut off.
Findings inspect_process_memory(const ProcessMemory& memory, Bytes live_bytes);

/// `context` is null if the dump has no heap that can be read.
Finding describe_crash(const ResolvedCrash& crash, const InspectionContext* context);

}  // namespace heaproot
