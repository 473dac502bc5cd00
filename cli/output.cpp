#include "cli/output.h"

#include "base/cursor.h"
#include "base/file.h"
#include "cli/terminal.h"
#include "traces/growing_file.h"

namespace heaproot {
namespace {

/// Rows go to a file in batches of this size, since a system call for each would take longer than making the row.
constexpr Bytes kRowBatch = 64 * kKiB;

std::string render(const Report& report, OutputFormat format, bool colour) {
  switch (format) {
    case OutputFormat::JsonText: return render_json(report);
    case OutputFormat::Markdown: return render_markdown(report);
    case OutputFormat::Csv: return render_csv(report);
    case OutputFormat::Html: return render_html(report);
    case OutputFormat::Junit: return render_junit(report);
    case OutputFormat::Sarif: return render_sarif(report);
    case OutputFormat::Text: break;
  }
  return render_text(report, colour);
}

bool rows_go_to_file(const Context& context) {
  return !context.row_format.empty() && !context.output.empty() && context.output != "-";
}

Result<Report> stream_rows(const Context& context, const RowQuery& query, RowStream::Writer write) {
  if (context.row_format.empty()) return query(nullptr);
  RowStream stream(context.row_format == "csv" ? RowStream::Format::Csv : RowStream::Format::JsonLines,
                   std::move(write));
  HR_TRY(report, query(&stream));
  HR_CHECK(stream.finish());
  return std::move(report);
}

}  // namespace

bool write_text(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

Status write_to_stdout(std::string_view text) {
  return write_text(stdout, text) ? Status() : fail(ErrorCode::Io, "cannot write to stdout");
}

Status write_report(const Report& report, const Output& output, bool has_values) {
  if (output.file.empty()) return write_to_stdout(render(report, output.format, wants_colour(stdout)));
  return replace_file(output.file, as_bytes(render(report, output.format, false)),
                      has_values ? kOwnerOnly : static_cast<std::filesystem::perms>(0666));
}

Result<Report> with_row_stream(const Context& context, const RowQuery& query) {
  if (!rows_go_to_file(context)) return stream_rows(context, query, write_to_stdout);
  HR_TRY(file, OutputFile::create(context.output, kOwnerOnly));
  std::string pending;
  const auto write = [&](std::string_view lines) -> Status {
    pending += lines;
    // Whoever reads a pipe should not have to wait for a batch.
    if (pending.size() < kRowBatch && !file.is_device()) return {};
    Status written = file.append(as_bytes(pending));
    pending.clear();
    return written;
  };
  HR_TRY(report, stream_rows(context, query, write));
  HR_CHECK(file.append(as_bytes(pending)));
  HR_CHECK(file.commit());
  return std::move(report);
}

Result<Report> with_live_row_stream(const Context& context, const RowQuery& query) {
  if (!rows_go_to_file(context)) return stream_rows(context, query, write_to_stdout);
  // The file is made at the first line, so that a command that fails before it leaves the old one.
  std::optional<GrowingFile> file;
  return stream_rows(context, query, [&](std::string_view lines) -> Status {
    if (!file) {
      HR_TRY(created, GrowingFile::create(context.output));
      file.emplace(std::move(created));
    }
    return file->append(as_bytes(lines));
  });
}

}  // namespace heaproot
