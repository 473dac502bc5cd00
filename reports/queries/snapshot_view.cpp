#include "reports/queries/snapshot_view.h"

#include <fmt/core.h>

namespace heaproot {

Json snapshot_json(const WrittenSnapshot& written) {
  return {{"output", written.output},
          {"file_bytes", written.file_bytes},
          {"objects", written.objects},
          {"bytes", written.bytes},
          {"sampled", written.sampled},
          {"kept_objects", written.kept_objects},
          {"pause_ms", written.pause_ms ? Json(*written.pause_ms) : Json()}};
}

std::string snapshot_sentence(const WrittenSnapshot& written) {
  std::string sentence = fmt::format("Wrote {} ({}): {} in {}", written.output, format_bytes(written.file_bytes),
                                     format_bytes(written.bytes), format_count(written.objects, "object"));
  if (written.sampled) sentence += fmt::format(", {} of them kept", format_count(written.kept_objects));
  if (written.pause_ms) {
    sentence +=
        fmt::format(", after a pause of {}{:.0f} ms", written.pause_is_upper_bound ? "up to " : "", *written.pause_ms);
  }
  return sentence + ".";
}

Report snapshot_report(std::string command, const WrittenSnapshot& written) {
  Report report{.command = std::move(command), .summary = snapshot_sentence(written)};
  report.add_warnings(written.warnings);
  report.result = snapshot_json(written);
  report.records = {{"output", "file_bytes", "objects", "bytes", "sampled", "kept_objects", "pause_ms"},
                    Json::array({report.result})};
  report.blocks.emplace_back(Paragraph{report.summary});
  if (written.format == SnapshotFormat::Pprof)
    report.hints.push_back(
        {"The profile has the live objects. Open it with pprof, or send it to Pyroscope or Parca.", ""});
  else if (written.format != SnapshotFormat::Sqlite)
    report.hints.push_back({"See what retains the memory.", command_line({"dominators", written.output})});
  return report;
}

}  // namespace heaproot
