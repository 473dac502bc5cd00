// Every byte of the managed heap, by generation.
#pragma once

#include "reports/triage/patient.h"

namespace heaproot {

struct GenerationUsage {
  std::string_view name;
  Bytes live = 0;
  Bytes garbage = 0;
  /// Live or garbage: only a lost root could reach it.
  Bytes unknown = 0;
  Bytes free = 0;
  Bytes unreadable = 0;

  Bytes total() const { return live + garbage + unknown + free + unreadable; }
};

struct HeapUsage {
  /// Empty if the input is a graph alone.
  std::vector<GenerationUsage> generations;
  GenerationUsage all{"all"};
};

/// `totals` serve where the patient has no details. O(nodes).
HeapUsage measure_heap_usage(const Patient& patient, const HeapTotals& totals);

Json heap_usage_json(const HeapUsage& usage);
Table heap_usage_table(const HeapUsage& usage);

}  // namespace heaproot
