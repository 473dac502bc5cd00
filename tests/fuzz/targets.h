// A fuzz target for each parser. libFuzzer drives them under scripts/fuzz, and the unit tests replay their seeds and
// the inputs in regressions/. A fault is a crash, a sanitizer's report, a broken invariant or a hang.
#pragma once

#include <random>
#include <span>
#include <string>
#include <vector>

#include "analysis/heaps/loaded_heap.h"
#include "base/cursor.h"
#include "dumpreader/clr/pe_image.h"
#include "heapgraph/snapshot/snapshot.h"
#include "reports/report.h"

namespace heaproot::fuzz {

struct Target {
  std::string_view name;
  /// Says whether the input was accepted, as each seed must be.
  bool (*run)(ByteView input);
  std::vector<std::string> (*seeds)();
  /// Null for libFuzzer's own mutations.
  void (*mutate)(std::string& input, std::mt19937_64& random) = nullptr;
};

Target containers_target();
Target clr_target();
Target stacks_target();
Target unwind_target();
Target code_target();
Target malloc_target();
Target metadata_target();
Target deps_file_target();
Target snapshot_target();
Target index_target();
Target gcdump_target();
Target nettrace_target();
Target etl_target();
Target settings_target();
Target expressions_target();
Target descriptor_target();
Target aot_names_target();

inline std::vector<Target> all_targets() {
  return {containers_target(), clr_target(),      metadata_target(), deps_file_target(), snapshot_target(),
          gcdump_target(),     nettrace_target(), etl_target(),      settings_target(),  malloc_target(),
          stacks_target(),     unwind_target(),   code_target(),     index_target(),     expressions_target(),
          descriptor_target(), aot_names_target()};
}

/// The path of a file in memory that holds `bytes`, until the next call.
std::string file_of(ByteView bytes);

/// Reads `bytes`, which must outlive it.
ImageReader reader_of(ByteView bytes);

void require(bool holds, const char* invariant);

/// Draws it in every format, if it is no error. Says whether it is none.
bool draw(const Result<Report>& report);

/// Asks what users ask of a heap, since a graph that parses may still break an analysis. `choice` chooses the
/// questions.
bool ask_about_heap(const std::string& path, size_t choice);

/// Collections, garbage, several kinds of root, and with `sampled`, folded nodes.
Snapshot seed_snapshot(unsigned seed, bool sampled);

}  // namespace heaproot::fuzz
