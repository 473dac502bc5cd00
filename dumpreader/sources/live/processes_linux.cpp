#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "base/procfs.h"
#include "base/text.h"
#include "dumpreader/sources/live/mappings.h"
#include "dumpreader/sources/live/processes.h"

namespace heaproot {
namespace {

/// Thread names are public, unlike a process's mappings, and a single-file app has the thread too.
bool has_finalizer_thread(uint32_t pid) {
  return std::ranges::any_of(procfs::numbered_entries(procfs::path_of(pid, "task")), [&](uint32_t thread) {
    return procfs::read_text(procfs::path_of(pid, fmt::format("task/{}/comm", thread)))
        .value_or("")
        .starts_with(".NET Finalizer");
  });
}

/// Only the program's name is taken from the command line, whose other words may be secrets.
std::string program_name(uint32_t pid) {
  std::istringstream words(procfs::read_text(procfs::path_of(pid, "cmdline")).value_or(""));
  std::string word;
  std::getline(words, word, '\0');
  std::string host(base_name(word));
  while (host == "dotnet" && std::getline(words, word, '\0')) {
    if (word.ends_with(".dll")) return std::string(base_name(std::string_view(word).substr(0, word.size() - 4)));
  }
  return host;
}

std::string runtime_version(uint32_t pid) {
  for (const procfs::Mapping& mapping : procfs::read_mappings(pid).value_or(std::vector<procfs::Mapping>())) {
    if (base_name(mapping.file.path) == "libcoreclr.so") return shared_runtime_version(mapping.file.path);
  }
  return "";
}

}  // namespace

std::vector<DotnetProcess> list_dotnet_processes() {
  std::vector<DotnetProcess> found;
  for (const uint32_t pid : procfs::numbered_entries("/proc")) {
    if (has_finalizer_thread(pid))
      found.push_back(
          {pid, printable(program_name(pid)), printable(runtime_version(pid)), resident_size(pid).value_or(0)});
  }
  return found;
}

std::optional<uint64_t> process_start_time(uint32_t pid) {
  const std::string stat = procfs::read_text(procfs::path_of(pid, "stat")).value_or("");
  // The fields follow the name, which may hold anything. The first is the state and the twentieth the start time.
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string field;
  if (!(fields >> field) || field == "Z" || field == "X") return std::nullopt;
  for (int skipped = 0; skipped < 19; ++skipped) fields >> field;
  return procfs::number_after(field, "");
}

std::optional<Bytes> resident_size(uint32_t pid) {
  const auto kibibytes = procfs::number_after(procfs::read_text(procfs::path_of(pid, "status")).value_or(""), "VmRSS:");
  return kibibytes ? std::optional(*kibibytes * kKiB) : std::nullopt;
}

}  // namespace heaproot
