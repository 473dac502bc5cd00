// The groups of `--group-by`, which are the same for objects and for items.
#pragma once

#include "analysis/sets/sieve.h"
#include "reports/report.h"

namespace heaproot {

/// Sets the result's `groups` and the records, and adds the table. `members` is the question that lists all that were
/// grouped, `total` their number, and `bytes_title` says what a group's bytes are. `Report::paging` must be set.
void add_groups(std::span<const ValueGroup> groups, const Operand& grouping, const Question& members, uint64_t total,
                const std::string& bytes_title, Report& report);

/// Adds a last row for what comes after the page, and sets `Report::paging`.
void close_page(Paging paging, Table& table, Report& report);

}  // namespace heaproot
