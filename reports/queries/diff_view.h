#pragma once

#include <span>

#include "analysis/queries/diff.h"
#include "reports/annotation.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

/// `annotations` are empty, or one for each of `answer.diff.growth`.
Report diff_report(const DiffAnswer& answer, const ViewOptions& options, std::span<const Annotation> annotations = {});

}  // namespace heaproot
