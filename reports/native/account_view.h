// The account of a whole process, the same in `diff`, `check`, `soak`, `watch` and `triage`.
#pragma once

#include "heapgraph/diff/memory_growth.h"
#include "reports/report.h"

namespace heaproot {

/// `memory` of docs/json.md. Null without an account.
Json memory_json(const std::optional<MemoryGrowth>& memory);

/// "Process  191 MB -> 368 MB   +177 MB: native memory that live objects hold, +158 MB; other, +19 MB".
std::string process_line(const MemoryGrowth& memory);

/// What the figures cannot tell. Empty if there is nothing to say.
std::string account_remark(const MemoryGrowth& memory);

/// The notable causes that no growth root stands for. May have no items.
ItemList memory_items(const MemoryGrowth& memory);

/// The parts of the last account that have a fiftieth of it, and the rest.
Table parts_table(const MemoryGrowth& memory);

/// For people: "malloc, in use".
std::string_view part_text(MemoryPart part);

}  // namespace heaproot
