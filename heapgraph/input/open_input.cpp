#include "heapgraph/input/open_input.h"

#include <charconv>

#include "dumpreader/sources/elf_core.h"
#include "dumpreader/sources/input_file.h"
#include "dumpreader/sources/minidump.h"
#include "heapgraph/builder/live_input.h"
#include "heapgraph/builder/target_input.h"
#include "heapgraph/gcdump/gcdump.h"
#include "heapgraph/origin/app_patterns.h"
#include "heapgraph/snapshot/snapshot.h"

namespace heaproot {
namespace {

Result<std::unique_ptr<HeapInput>> open_file(const std::string& path, const InputOptions& options) {
  HR_TRY(input, open_input_file(path, options.work));
  if (input.format == FileFormat::Snapshot)
    return open_snapshot_file(input.file, path, input.compression, options.work);
  if (input.format == FileFormat::Index)
    return open_snapshot_file(input.file, path, input.compression, options.work, kIndexSignature.size());
  if (input.format == FileFormat::Gcdump) return open_gcdump_file(input.file, path, input.compression, options.work);
  if (input.format == FileFormat::MachO) return apple_dump_refusal();
  HR_TRY(target, (input.format == FileFormat::Minidump ? open_minidump : open_elf_core)(std::move(input.file)));
  target.bundled = input.bundled;
  return open_target_input(std::move(target), {path, input.compression, input.cut_off}, options);
}

Result<std::unique_ptr<HeapInput>> open_file_or_process(const std::string& path, const InputOptions& options) {
  if (is_process_input(path)) {
    uint32_t pid = 0;
    const auto parsed = std::from_chars(path.data() + kProcessPrefix.size(), path.data() + path.size(), pid);
    if (parsed.ec == std::errc() && parsed.ptr == path.data() + path.size()) return open_live_input(pid, options);
    return fail(ErrorCode::Usage, path + " is not pid: and a number; write ./" + path + " for a file of that name");
  }
  auto input = open_file(path, options);
  if (input) return input;
  Error& error = input.error();
  const bool unusable =
      error.code == ErrorCode::UnknownFormat || error.code == ErrorCode::Truncated || error.code == ErrorCode::NotFound;
  if (unusable && error.hints.empty()) {
    error.hints.push_back(collect_dump_hint());
  }
  if (error.message.find(path) == std::string::npos || !error.message.starts_with("cannot")) {
    error.message = path + ": " + error.message;
  }
  return input;
}

}  // namespace

Result<std::unique_ptr<HeapInput>> open_heap_input(const std::string& path, const InputOptions& options) {
  HR_TRY(input, open_file_or_process(path, options));
  if (options.on_open) options.on_open(input->facts());
  return with_app_patterns(std::move(input), options.app_patterns);
}

}  // namespace heaproot
