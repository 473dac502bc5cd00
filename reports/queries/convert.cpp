#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "heapgraph/gcdump/gcdump.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/snapshot/snapshot.h"
#include "reports/queries/queries.h"
#include "reports/sql/sql.h"
#include "sampler/sampler.h"

namespace heaproot {
namespace {

std::string extension_of(const std::string& path) {
  return ascii_lowercase(std::filesystem::path(path).extension().string());
}

}  // namespace

Status check_snapshot_output(const std::string& output) {
  if (const std::string kind = extension_of(output); kind != ".hrsnap" && kind != ".gcdump" && kind != ".sqlite") {
    return fail(ErrorCode::Usage, "-o must name the file to write, ending in .hrsnap, .gcdump or .sqlite");
  }
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::path(output).parent_path();
  if (!folder.empty() && !std::filesystem::is_directory(folder, ignored)) {
    return fail(ErrorCode::NotFound, fmt::format("cannot write {}: there is no folder {}", output, folder.string()));
  }
  return {};
}

Result<Report> convert_report(const std::string& command, const std::string& path, const std::string& output,
                              std::optional<uint64_t> sample, const QueryOptions& options) {
  HR_CHECK(check_snapshot_output(output));
  const Work& work = options.input.work;
  // The input, which may be a copy of a whole heap, is freed before the sampler needs its memory.
  HR_TRY(snapshot,
         open_heap_input(path, options.input).and_then([](const auto& input) { return read_snapshot(*input); }));
  if (sample && *sample < snapshot.graph.node_count()) {
    if (snapshot.graph.sampling)
      return fail(ErrorCode::Usage, path + " is a sample already; sample the dump that it was made from");
    snapshot.graph = sample_graph(snapshot.graph, *sample, work);
  }
  const bool sampled = snapshot.graph.sampling.has_value();
  const NodeId kept = sampled ? snapshot.graph.sampling->kept : snapshot.graph.node_count();
  const uint64_t objects = snapshot.totals.objects;
  const Bytes bytes = snapshot.totals.object_bytes;
  const std::optional<double> pause = snapshot.facts.pause_ms;
  Report report{.command = command};
  report.add_warnings(snapshot.warnings);

  const std::string kind = extension_of(output);
  HR_TRY(file_bytes, kind == ".sqlite"   ? write_sqlite_file(std::move(snapshot), output, work)
                     : kind == ".gcdump" ? write_gcdump_file(snapshot, output, work)
                                         : write_snapshot_file(snapshot, output, work));
  report.result = {{"output", output},
                   {"file_bytes", file_bytes},
                   {"objects", objects},
                   {"bytes", bytes},
                   {"sampled", sampled},
                   {"kept_objects", kept},
                   {"pause_ms", pause ? Json(*pause) : Json()}};
  report.records = {{"output", "file_bytes", "objects", "bytes", "sampled", "kept_objects", "pause_ms"},
                    Json::array({report.result})};
  report.summary =
      fmt::format("Wrote {} ({}): {} in {}{}{}.", output, format_bytes(file_bytes), format_bytes(bytes),
                  format_count(objects, "object"), sampled ? fmt::format(", {} of them kept", format_count(kept)) : "",
                  pause ? fmt::format(", after a pause of {:.0f} ms", *pause) : "");
  report.blocks.emplace_back(Paragraph{report.summary});
  if (kind != ".sqlite") report.hints.push_back({"See what retains the memory.", command_line({"dominators", output})});
  return report;
}

}  // namespace heaproot
