// What `--trace` adds to a report on a heap: beside each growth root or finding, the code that allocates its types.
#pragma once

#include <span>

#include "analysis/traces/allocation_sites.h"
#include "reports/annotation.h"
#include "reports/report.h"

namespace heaproot {

/// For one growth root or finding. `lists_types` is whether the report names any type that it holds: only then do the
/// lines say so if nothing matches.
Annotation allocation_annotation(const AllocationIndex& trace, std::span<const SampledTypeMatch> matches,
                                 bool lists_types);

/// The trace's warnings, marked as being about `--trace`. None makes the answer partial, because what a trace lacks
/// takes nothing from the figures on the heap.
Warnings allocation_site_warnings(const AllocationIndex& trace);

}  // namespace heaproot
