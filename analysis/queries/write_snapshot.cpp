#include "analysis/queries/write_snapshot.h"

#include <fmt/core.h>

#include <filesystem>

#include "analysis/sql/sqlite_output.h"
#include "base/text.h"
#include "heapgraph/gcdump/gcdump.h"
#include "heapgraph/index/index_writer.h"
#include "heapgraph/input/open_input.h"
#include "heapgraph/pprof/pprof_writer.h"
#include "heapgraph/snapshot/snapshot.h"
#include "sampler/sampler.h"

namespace heaproot {
namespace {

Result<SnapshotFormat> snapshot_format_of(const std::string& output) {
  const std::string extension = ascii_lowercase(std::filesystem::path(output).extension().string());
  if (extension == ".hrsnap") return SnapshotFormat::Hrsnap;
  if (extension == ".hrindex") return SnapshotFormat::Hrindex;
  if (extension == ".gcdump") return SnapshotFormat::Gcdump;
  if (extension == ".sqlite") return SnapshotFormat::Sqlite;
  if (ascii_lowercase(output).ends_with(".pb.gz")) return SnapshotFormat::Pprof;
  return fail(ErrorCode::Usage,
              "-o must name the file to write, ending in .hrsnap, .hrindex, .gcdump, .pb.gz or .sqlite");
}

Result<Bytes> write_in_format(SnapshotFormat format, Snapshot snapshot, const std::string& output, const Work& work) {
  switch (format) {
    case SnapshotFormat::Sqlite: return write_sqlite_file(std::move(snapshot), output, work);
    case SnapshotFormat::Gcdump: return write_gcdump_file(snapshot, output, work);
    case SnapshotFormat::Hrindex: return write_index_file(snapshot, output, work);
    case SnapshotFormat::Pprof: return write_pprof_file(snapshot, output, work);
    case SnapshotFormat::Hrsnap: break;
  }
  return write_snapshot_file(snapshot, output, work);
}

}  // namespace

Status check_snapshot_output(const std::string& output) {
  HR_CHECK(snapshot_format_of(output));
  std::error_code ignored;
  const std::filesystem::path folder = std::filesystem::path(output).parent_path();
  if (!folder.empty() && !std::filesystem::is_directory(folder, ignored)) {
    return fail(ErrorCode::NotFound, fmt::format("cannot write {}: there is no folder {}", output, folder.string()));
  }
  return {};
}

Result<WrittenSnapshot> write_snapshot(const std::string& input, const SnapshotRequest& request,
                                       const AnalysisOptions& options) {
  HR_CHECK(check_snapshot_output(request.output));
  HR_TRY(format, snapshot_format_of(request.output));
  const Work& work = options.input.work;
  // The input, which may be a copy of a whole heap, is freed before the sampler needs its memory.
  HR_TRY(snapshot,
         open_heap_input(input, options.input).and_then([](const auto& opened) { return read_snapshot(*opened); }));
  HeapGraph& graph = snapshot.graph;
  if (request.sample && *request.sample < graph.node_count()) {
    if (graph.sampling)
      return fail(ErrorCode::Usage, input + " is a sample already; sample the dump that it was made from");
    graph = sample_graph(graph, *request.sample, work);
  }
  WrittenSnapshot written{.output = request.output,
                          .format = format,
                          .objects = snapshot.totals.objects,
                          .bytes = snapshot.totals.object_bytes,
                          .sampled = graph.sampling.has_value(),
                          .kept_objects = graph.sampling ? graph.sampling->kept : graph.node_count(),
                          .pause_ms = snapshot.facts.pause_ms,
                          .warnings = snapshot.warnings,
                          .memory = graph.memory};
  HR_TRY(file_bytes, write_in_format(format, std::move(snapshot), request.output, work));
  written.file_bytes = file_bytes;
  return written;
}

}  // namespace heaproot
