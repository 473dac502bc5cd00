// What a second source adds to one entry of an answer, such as the stacks from a trace that allocate a finding's types.
#pragma once

#include <string>
#include <vector>

#include "reports/report.h"

namespace heaproot {

struct Annotation {
  /// An object whose members are appended to the entry's in JSON, or null for none.
  Json members;
  /// They go into the entry's item, before the advice.
  std::vector<std::string> lines;
};

}  // namespace heaproot
