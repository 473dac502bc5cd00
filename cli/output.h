// Where results go: stdout, or files.
#pragma once

#include <cstdio>

#include "cli/shared_options.h"
#include "reports/render/row_stream.h"

namespace heaproot {

/// And flushes.
bool write_text(std::FILE* stream, std::string_view text);
Status write_to_stdout(std::string_view text);

/// To stdout if `output` names no file. A file with values is readable by its owner alone.
Status write_report(const Report& report, const Output& output, bool has_values);

/// Runs `query` with a stream to stdout or to `-o` if the format is csv or jsonl, and else with none.
Result<Report> with_row_stream(const Context& context, const std::function<Result<Report>(RowStream*)>& query);

}  // namespace heaproot
