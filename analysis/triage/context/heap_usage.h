// Every byte of the managed heap, by generation.
#pragma once

#include "analysis/triage/context/inspection_context.h"

namespace heaproot {

/// In the order of a report. `Small` stands for the first three where a damaged dump does not tell them apart.
enum class Generation : uint8_t { Gen0, Gen1, Gen2, Small, Large, Pinned, Frozen, All };

/// The spelling in JSON.
std::string_view generation_name(Generation generation);
Generation generation_of(const HeapPart& part);
/// Whether the GC moves its objects together, unless they are pinned.
inline bool is_compacted(Generation generation) { return generation <= Generation::Small; }

struct GenerationUsage {
  Generation generation = Generation::All;
  Bytes live = 0;
  Bytes garbage = 0;
  /// Live or garbage: only a lost root could reach it.
  Bytes unknown = 0;
  Bytes free = 0;
  Bytes unreadable = 0;

  Bytes total() const { return live + garbage + unknown + free + unreadable; }
  GenerationUsage& operator+=(const GenerationUsage& other);
};

struct HeapUsage {
  /// Empty if the input is a graph alone.
  std::vector<GenerationUsage> generations;
  GenerationUsage all;
};

/// `totals` serve where the context has no details. O(nodes).
HeapUsage measure_heap_usage(const InspectionContext& context, const HeapTotals& totals);

}  // namespace heaproot
