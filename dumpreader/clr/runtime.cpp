#include "dumpreader/clr/runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "dumpreader/clr/modules.h"
#include "dumpreader/clr/pe_image.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

const NativeModule* module_named(const Target& target, std::string_view name) {
  const auto found = std::ranges::find_if(target.modules, [&](const NativeModule& module) {
    const std::string_view own = base_name(module.path);
    return target.os == Os::Windows ? ascii_lowercase(own) == ascii_lowercase(name) : own == name;
  });
  return found == target.modules.end() ? nullptr : &*found;
}

}  // namespace

const NativeModule* runtime_library(const Target& target) {
  return module_named(target, target.os == Os::Windows ? "coreclr.dll" : "libcoreclr.so");
}

const NativeModule* runtime_host(const Target& target) {
  const NativeModule* library = runtime_library(target);
  return library != nullptr ? library : module_named(target, base_name(target.executable));
}

std::vector<AddressRange> variables_of(const Target& target, MemoryReader& memory, const NativeModule& module) {
  const AddressRange whole = module.range;
  if (target.os == Os::Linux) {
    std::vector<AddressRange> ranges = elf::writable_ranges(*target.memory, whole.start);
    // Without its headers, take the module's tail and what follows it.
    if (ranges.empty()) ranges = {{whole.end - std::min(whole.size(), kMiB), whole.end + kMiB}};
    return ranges;
  }
  std::vector<AddressRange> ranges = read_pe_writable_sections(
      [&](uint64_t offset, ByteBuffer out) { return memory.read(whole.start + offset, out); });
  for (AddressRange& range : ranges) range = {whole.start + range.start, whole.start + range.end};
  if (!ranges.empty()) return ranges;
  // A dump without the headers has little of the module but its data section, if it has that.
  constexpr Bytes kSmallestDataSection = 32 * kKiB;
  ranges = target.memory->captured(whole);
  std::erase_if(ranges, [](AddressRange range) { return range.size() < kSmallestDataSection; });
  return ranges.empty() ? std::vector{whole} : ranges;
}

std::vector<Address> find_text(const AddressSpace& memory, const std::vector<AddressRange>& ranges,
                               std::string_view text) {
  std::vector<Address> found;
  Bytes allowance = 64 * kMiB;
  for (const AddressRange range : ranges) {
    for (const AddressRange part : memory.captured(range)) {
      std::vector<uint8_t> bytes(std::min(part.size(), allowance));
      allowance -= bytes.size();
      bytes.resize(memory.read(part.start, bytes));
      for (size_t at = 0; (at = as_text(bytes).find(text, at)) != std::string_view::npos; ++at)
        found.push_back(part.start + at);
    }
  }
  return found;
}

int major_version(std::string_view version) {
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

std::string shared_runtime_version(const Target& target) {
  const NativeModule* module = runtime_library(target);
  return module == nullptr ? "" : shared_runtime_version(module->path);
}

bool refresh_core_clr_lists(MemoryReader& memory, Runtime& runtime) {
  auto modules = read_modules(memory, *runtime.layout, runtime.app_domain);
  auto threads = read_threads(memory, *runtime.layout, runtime.thread_store);
  if (!modules || !threads) return false;
  runtime.modules = std::move(*modules);
  runtime.threads = std::move(*threads);
  runtime.shared_contexts = find_shared_contexts(memory, *runtime.layout, runtime.threads, runtime.variables);
  return true;
}

tl::unexpected<Error> unsupported_runtime(const std::string& what) {
  return fail(
      ErrorCode::UnsupportedRuntime,
      fmt::format("{}, so any figures would be guesses; heaproot reads .NET 6 and later on Linux x64 and arm64 and on "
                  "Windows x64 and x86, and NativeAOT 8 to 10 on Linux x64",
                  what),
      {{"Open the dump with the runtime's own debugger library instead.", "dotnet-dump analyze DUMP"},
       {"Or make a table from the runtime's symbols, and give it as --layout.", "heaproot layout derive --help"}});
}

tl::unexpected<Error> heap_not_captured(const Target& target, const std::string& what) {
  if (target.missing_bytes > 0) {
    return fail(ErrorCode::Truncated,
                fmt::format("the dump is cut off: its last {} are missing, and with them {}",
                            format_bytes(target.missing_bytes), what),
                {{"Copy the file again, or check that the disk had room when it was written.", ""},
                 collect_dump_hint(target.os)});
  }
  return fail(ErrorCode::NoHeap,
              fmt::format("the dump lacks {}; a mini or triage dump holds little more than stacks", what),
              {collect_dump_hint(target.os),
               target.os == Os::Windows
                   ? Hint{"Task Manager and `procdump -ma` write full dumps; for WER, set DumpType to 2.", ""}
                   : Hint{"For dumps on a crash, set DOTNET_DbgMiniDumpType=2.", ""}});
}

tl::unexpected<Error> types_not_captured(const Target& target) {
  if (target.os != Os::Windows || target.missing_bytes > 0) return heap_not_captured(target, "the managed heap");
  return fail(ErrorCode::NoHeap,
              "the dump lacks the runtime's records of types, without which no object can be read; on Windows they are "
              "in shared memory, which a mini or heap dump may leave out",
              {collect_dump_hint(target.os),
               {"Task Manager and `procdump -ma` write full dumps; for WER, set DumpType to 2.", ""}});
}

}  // namespace heaproot
