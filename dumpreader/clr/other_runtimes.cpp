#include "dumpreader/clr/other_runtimes.h"

#include <algorithm>

#include "base/text.h"

namespace heaproot {
namespace {

bool has_module(const Target& target, std::initializer_list<std::string_view> name_starts) {
  return std::ranges::any_of(target.modules, [&](const NativeModule& module) {
    const std::string name = ascii_lowercase(base_name(module.path));
    return std::ranges::any_of(name_starts, [&](std::string_view start) { return name.starts_with(start); });
  });
}

Error refusal_of(const std::string& runtime, Hint way_round) {
  return {ErrorCode::UnsupportedRuntime,
          "this process runs " + runtime + ", whose heap heaproot reads only from a .gcdump",
          {std::move(way_round)}};
}

}  // namespace

std::optional<Error> other_runtime(const Target& target) {
  if (has_module(target, {"clr.dll", "mscorwks.dll"})) {
    return refusal_of(".NET Framework", {"PerfView makes a .gcdump of a full dump, or of a process with HeapSnapshot.",
                                         "PerfView HeapSnapshotFromProcessDump DUMP app.gcdump"});
  }
  if (has_module(target, {"mono-sgen", "mono-boehm", "mono-2.0", "libmonosgen", "libmonoboehm", "libmonobdwgc"})) {
    return refusal_of("Mono", {"The Mono of .NET 8 and later (Android, iOS) makes one through dotnet-dsrouter. Older "
                               "ones make none: use their log profiler's heapshot.",
                               "dotnet-gcdump collect -p PID"});
  }
  return std::nullopt;
}

}  // namespace heaproot
