// The rows of an SQL statement, as a report or as a stream. A blob becomes hex, and an infinity a word.
#pragma once

#include "analysis/sql/sql_query.h"
#include "reports/render/row_stream.h"
#include "reports/report.h"

namespace heaproot {

/// Writes each row to `stream`, which must outlive the sink.
SqlRowSink sql_row_sink(RowStream& stream);

Report sql_report(const SqlAnswer& answer);

}  // namespace heaproot
