// The answer of `objects`.
#pragma once

#include "analysis/queries/object_list.h"
#include "reports/report.h"
#include "reports/view_options.h"

namespace heaproot {

Report objects_report(const ObjectList& list, const ViewOptions& options);

/// A row and a record for each member.
Table members_table(const ObjectList& list, Json& records);
/// The command that lists the set, without a grouping.
Question question_of(const SetQuery& set);

}  // namespace heaproot
