// What every question about a heap needs besides its own arguments.
#pragma once

#include "heapgraph/heap_input.h"

namespace heaproot {

class HeapCache;

struct AnalysisOptions {
  InputOptions input;
  /// If not null, heaps stay loaded in it for the next question.
  HeapCache* cache = nullptr;
};

}  // namespace heaproot
