#include "dumpreader/clr/other_runtimes.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"

namespace heaproot {
namespace {

bool has_module(const Target& target, std::initializer_list<std::string_view> name_starts) {
  return std::ranges::any_of(target.modules, [&](const NativeModule& module) {
    const std::string name = ascii_lowercase(base_name(module.path));
    return std::ranges::any_of(name_starts, [&](std::string_view start) { return name.starts_with(start); });
  });
}

/// DotNetRuntimeDebugHeader: a cookie, two version numbers, and flags that hold nothing but the pointer size.
bool has_native_aot_header(const Target& target, const std::vector<AddressRange>& variables) {
  constexpr std::string_view kCookie = "DNDH";
  Bytes allowance = 64 * kMiB;
  for (const AddressRange range : variables) {
    for (const AddressRange part : target.memory->captured(range)) {
      std::vector<uint8_t> bytes(std::min(part.size(), allowance));
      allowance -= bytes.size();
      bytes.resize(target.memory->read(part.start, bytes));
      for (size_t at = 0; (at = as_text(bytes).find(kCookie, at)) != std::string_view::npos; ++at) {
        Cursor header(bytes, at + kCookie.size());
        const uint16_t major = header.u16();
        if (major >= 1 && major < 100 && header.skip(2).u32() == target.pointer_size / 8 && header.ok()) return true;
      }
    }
  }
  return false;
}

Error refusal_of(const std::string& runtime, Hint way_round) {
  return {ErrorCode::UnsupportedRuntime,
          "this process runs " + runtime + ", whose heap heaproot reads only from a .gcdump",
          {std::move(way_round)}};
}

}  // namespace

std::optional<Error> other_runtime(const Target& target, const std::vector<AddressRange>& variables) {
  if (has_module(target, {"clr.dll", "mscorwks.dll"})) {
    return refusal_of(".NET Framework", {"PerfView makes a .gcdump of a full dump, or of a process with HeapSnapshot.",
                                         "PerfView HeapSnapshotFromProcessDump DUMP app.gcdump"});
  }
  if (has_module(target, {"mono-sgen", "mono-boehm", "mono-2.0", "libmonosgen", "libmonoboehm", "libmonobdwgc"})) {
    return refusal_of("Mono", {"The Mono of .NET 8 and later (Android, iOS) makes one through dotnet-dsrouter. Older "
                               "ones make none: use their log profiler's heapshot.",
                               "dotnet-gcdump collect -p PID"});
  }
  if (has_native_aot_header(target, variables)) {
    return refusal_of("NativeAOT",
                      {"Publish it with EventSourceSupport=true, and collect one from the running process.",
                       "dotnet-gcdump collect -p PID"});
  }
  return std::nullopt;
}

}  // namespace heaproot
