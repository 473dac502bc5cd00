// Where the memory is: the managed heap by generation, and the whole process by use.
#pragma once

#include "analysis/triage/context/heap_usage.h"
#include "analysis/triage/context/process_memory.h"
#include "reports/report.h"

namespace heaproot {

Json heap_usage_json(const HeapUsage& usage);
Table heap_usage_table(const HeapUsage& usage);

Json process_memory_json(const ProcessMemory& memory);
Table process_memory_table(const ProcessMemory& memory);

}  // namespace heaproot
