// Triage says what is wrong with a process from one dump, which may be damaged. context/ measures the process,
// inspections/ turns the measures into findings, and this runs them and ranks what they find.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/heaps/loaded_heap.h"
#include "analysis/native/native_positions.h"
#include "analysis/triage/context/heap_usage.h"
#include "analysis/triage/context/process_memory.h"
#include "analysis/triage/context/requests.h"
#include "analysis/triage/ranking.h"
#include "heapgraph/diff/memory_growth.h"

namespace heaproot {

/// What an input lacks that some inspections need.
enum class MissingInput : uint8_t {
  Nothing,
  /// All but the graph, as in a snapshot or a .gcdump.
  AllButGraph,
  /// The memory outside the managed heap, if that was not read; or the heap, to tell that memory from.
  NativeMemory,
};

struct TriageAnswer {
  std::string path;
  TriageVerdict verdict = TriageVerdict::Healthy;
  /// All of them, worst first.
  Findings findings;

  /// Null and absent if the dump shows a crash but has no heap that can be read.
  std::shared_ptr<const LoadedHeap> heap;
  std::optional<HeapUsage> heap_usage;
  /// The fields that hold most, largest first, each as its growth from an empty heap.
  std::vector<GrowthRoot> holders;
  /// What their shapes may point into.
  std::shared_ptr<const HolderRules> rules;

  /// Absent if the input knows only the managed heap.
  std::optional<MemoryGrowth> memory;
  /// Of a dump alone.
  std::optional<ProcessMemory> process_memory;
  /// The crash and the threads. Empty if the input is a graph alone.
  NativePositions positions;

  /// How many threads' stacks and locks were examined, or else why none were.
  size_t examined_threads = 0;
  size_t partial_stacks = 0;
  std::string why_no_stacks = "the dump has no heap that can be read";
  std::vector<EndpointRequests> requests;
  MissingInput missing = MissingInput::Nothing;
  /// The findings that were not looked for because of that.
  std::vector<FindingCode> skipped;
  std::vector<DumpDamage> damage;
  Warnings warnings;
};

/// A dump without a heap is an error, unless it shows a crash. Only with `show_values` does evidence quote strings.
Result<TriageAnswer> triage(const std::string& path, bool show_values, const AnalysisOptions& options);

}  // namespace heaproot
