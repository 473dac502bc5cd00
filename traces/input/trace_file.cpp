#include "traces/input/trace_file.h"

#include <fmt/format.h>

#include "base/cursor.h"
#include "base/text.h"
#include "dumpreader/sources/input_file.h"
#include "traces/etl/etl_reader.h"
#include "traces/nettrace/nettrace_reader.h"

namespace heaproot::traces {
namespace {

bool is_trace(ByteView start) { return is_nettrace(start) || is_etl(start); }

tl::unexpected<Error> not_a_trace(ByteView start, const std::string& path) {
  const Hint record{"Record a trace.", "heaproot trace collect -p PID -o app.nettrace"};
  if (start.empty()) return fail(ErrorCode::UnknownFormat, "the file is empty", {record});
  if (contains(as_text(start), "EventPipeFile")) {
    return fail(ErrorCode::UnsupportedVersion, "this is a .netperf file of .NET Core 2; heaproot reads 3.0 and later");
  }
  if (format_of(start) != FileFormat::Unknown) {
    return fail(ErrorCode::UnknownFormat, "this is a dump or a snapshot, which holds no events",
                {{"See what it holds.", "heaproot info " + path}, record});
  }
  return fail(ErrorCode::UnknownFormat, "this is neither a .nettrace nor an .etl file", {record});
}

Result<TraceFacts> read_plain_nettrace(const File& file, EventSink& sink, const Work& work) {
  FileOffset position = 0;
  return read_nettrace(
      [&](ByteBuffer out) {
        work.report("Reading events", static_cast<double>(position) / static_cast<double>(file.size()));
        const size_t count = file.read(position, out);
        position += count;
        return count;
      },
      sink);
}

Result<TraceFacts> unpack_and_read(const std::string& path, EventSink& sink, const Work& work) {
  // An archive that is cut off needs no warning of its own: both formats show where they should end.
  HR_TRY(unpacked, open_unpacked(path, {"trace", is_trace}, work));
  std::vector<uint8_t> start(512);
  start.resize(unpacked.file.read(0, start));
  if (is_nettrace(start)) return read_plain_nettrace(unpacked.file, sink, work);
  if (is_etl(start)) return read_etl(unpacked.file, sink, work);
  return not_a_trace(start, path);
}

}  // namespace

Result<TraceFacts> read_trace_file(const std::string& path, EventSink& sink, const Work& work) {
  Result<TraceFacts> facts = unpack_and_read(path, sink, work);
  if (!facts && !facts.error().message.starts_with("cannot open"))
    facts.error().message = path + ": " + facts.error().message;
  return facts;
}

}  // namespace heaproot::traces
