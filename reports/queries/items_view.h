// The answer of `items`.
#pragma once

#include "analysis/queries/collection_items.h"
#include "reports/report.h"

namespace heaproot {

Report items_report(const CollectionItems& answer);

}  // namespace heaproot
