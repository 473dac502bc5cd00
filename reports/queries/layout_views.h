// The reports of `layout show` and `layout derive`. The JSON of either is a layout file.
#pragma once

#include "analysis/layouts/checked_layout.h"
#include "analysis/layouts/layout_derivation.h"
#include "reports/report.h"

namespace heaproot {

Report layout_show_report(const CheckedLayout& checked);
Report layout_derive_report(const LayoutDerivation& derivation);

}  // namespace heaproot
