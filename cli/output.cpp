#include "cli/output.h"

#include "base/cursor.h"
#include "base/file.h"
#include "cli/terminal.h"
#include "traces/growing_file.h"

namespace heaproot {
namespace {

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

Result<Report> with_row_stream(const Context& context, const std::function<Result<Report>(RowStream*)>& query) {
  if (context.row_format.empty()) return query(nullptr);
  // The file is made at the first line, so that a command that fails before it leaves the old one.
  std::optional<GrowingFile> file;
  const auto write = [&](std::string_view lines) -> Status {
    if (context.output.empty() || context.output == "-") return write_to_stdout(lines);
    if (!file) {
      HR_TRY(created, GrowingFile::create(context.output));
      file.emplace(std::move(created));
    }
    return file->append(as_bytes(lines));
  };
  RowStream stream(context.row_format == "csv" ? RowStream::Format::Csv : RowStream::Format::JsonLines, write);
  HR_TRY(report, query(&stream));
  HR_CHECK(stream.finish());
  return std::move(report);
}

}  // namespace heaproot
