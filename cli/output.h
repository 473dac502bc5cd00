// Where results go: stdout, or files.
#pragma once

#include <cstdio>

#include "cli/shared_options.h"
#include "reports/render/row_stream.h"

namespace heaproot {

/// Writes and flushes. Returns whether both worked.
bool write_text(std::FILE* stream, std::string_view text);
Status write_to_stdout(std::string_view text);

/// To stdout if `output` names no file. A file with values is readable by its owner alone.
Status write_report(const Report& report, const Output& output, bool has_values);

/// Gets a stream for its rows if the format is csv or jsonl, and else null.
using RowQuery = std::function<Result<Report>(RowStream*)>;

/// Runs `query` with a stream to stdout or to `-o`. A file gets its name only when the query has succeeded.
Result<Report> with_row_stream(const Context& context, const RowQuery& query);

/// The same for readings from a running process, which cannot be taken again: each row is in the file at once, and
/// stays there whatever happens later.
Result<Report> with_live_row_stream(const Context& context, const RowQuery& query);

}  // namespace heaproot
