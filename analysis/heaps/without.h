// `--without PATH`: the heap as it would be if a field were cleared.
#pragma once

#include "base/work.h"
#include "heapgraph/heap_graph.h"

namespace heaproot {

struct ClearedPaths {
  /// As they were given.
  std::vector<std::string> patterns;
  /// What was live, and is garbage without them.
  Bytes freed_bytes = 0;
  /// Nothing if the input does not know.
  std::optional<Bytes> freed_native;
};

/// Each pattern is spelt as in a budget, and its last step is the one that is cleared. Fails if one matches nothing.
Result<ClearedPaths> clear_paths(const std::vector<std::string>& patterns, HeapGraph& graph, const Work& work);

}  // namespace heaproot
