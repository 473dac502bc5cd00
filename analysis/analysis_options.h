// What every question about a heap needs besides its own arguments.
#pragma once

#include "heapgraph/heap_input.h"

namespace heaproot {

class HeapCache;
class HolderRules;

struct AnalysisOptions {
  InputOptions input;
  /// If not null, heaps stay loaded in it for the next question.
  HeapCache* cache = nullptr;
  /// The user's known holders. May be null. Answers point into them, and share them for that.
  std::shared_ptr<const HolderRules> rules;
  /// Paths to clear in the heap before it is asked. Such a heap is never cached.
  std::vector<std::string> without;
};

}  // namespace heaproot
