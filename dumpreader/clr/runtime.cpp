#include "dumpreader/clr/runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "dumpreader/clr/layout_checks.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/clr/modules.h"
#include "dumpreader/clr/other_runtimes.h"
#include "dumpreader/clr/pe_image.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

constexpr Bytes kLargestGlobals = 64 * kMiB;
constexpr Bytes kGenerationCount = 5;
constexpr uint32_t kKindAndComponentSize = 0x800FFFFF;

const NativeModule* module_named(const Target& target, std::string_view name) {
  const auto found = std::ranges::find_if(target.modules, [&](const NativeModule& module) {
    const std::string_view own = base_name(module.path);
    return target.os == Os::Windows ? ascii_lowercase(own) == ascii_lowercase(name) : own == name;
  });
  return found == target.modules.end() ? nullptr : &*found;
}

const NativeModule* runtime_library(const Target& target) {
  return module_named(target, target.os == Os::Windows ? "coreclr.dll" : "libcoreclr.so");
}

/// Where a module keeps its global variables, as far as can be told. Never empty.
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

struct Globals {
  /// The distinct values that point at captured memory.
  std::vector<Address> pointers;
  /// A dump with a heap has over half of the module's variables, and a mini dump under a sixth.
  bool plentiful = false;
};

Globals read_globals(const Target& target, MemoryReader& memory, const NativeModule& module) {
  const std::vector<AddressRange> ranges = variables_of(target, memory, module);
  std::vector<Address> values;
  Bytes allowance = kLargestGlobals;
  for (const AddressRange range : ranges) {
    const Bytes size = std::min(range.size(), allowance);
    allowance -= size;
    for (const Address value : memory.words({range.start, range.start + size})) {
      // Pointers into the module's code and constants are most of them, and none is wanted.
      const bool constant = value >= module.range.start && value < ranges.front().start;
      if (value != 0 && value % 4 == 0 && !constant) values.push_back(value);
    }
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::erase_if(values, [&](Address value) { return target.memory->captured({value, value + 1}).empty(); });
  const AddressRange variables = std::ranges::max(ranges, {}, &AddressRange::size);
  Bytes captured = 0;
  for (const AddressRange part : target.memory->captured(variables)) captured += part.size();
  return {std::move(values), captured >= variables.size() / 3};
}

/// A single-file app maps its executable again for each assembly in it, which shows even in the smallest dump.
bool is_bundle(const Target& target) {
  constexpr ptrdiff_t kFewestMappings = 16;
  return std::ranges::count(target.mappings, target.executable, &FileMapping::path) >= kFewestMappings;
}

class Discovery {
 public:
  Discovery(MemoryReader& memory, const RuntimeLayout& layout, const std::vector<Address>& globals)
      : memory_(memory), layout_(layout), globals_(globals) {}

  Address gc_variables() const {
    const GcLayout& at = layout_.gc;
    return first([&](Address value) {
      if (memory_.pointer(value, at.generation_count) != kGenerationCount) return false;
      const uint8_t major = memory_.u8(value).value_or(0);
      const Bytes generation_size = memory_.pointer(value, at.generation_size).value_or(0);
      return major >= 1 && major <= 9 && generation_size >= 64 && generation_size <= 1024 &&
             memory_.u32(memory_.pointer(value, at.max_generation)) == 2;
    });
  }

  Address free_type() const {
    return first([&](Address value) {
      return (memory_.u32(value).value_or(0) & kKindAndComponentSize) == 0x80000001 &&
             memory_.u32(value, 4) == layout_.object.minimum_size &&
             memory_.pointer(value, layout_.method_table.parent) == 0;
    });
  }

  std::optional<Runtime> run() const {
    const Address variables = gc_variables();
    if (variables == 0 || memory_.u8(variables) > layout_.gc.newest_major_version) return std::nullopt;
    return run_with(variables);
  }

  std::optional<Runtime> run_with(Address variables) const {
    Runtime runtime{.layout = &layout_, .gc_variables = variables, .free_type = free_type()};
    if (runtime.free_type == 0) return std::nullopt;
    if (!find_core_library(runtime) || !has_image(runtime.core_library)) return std::nullopt;
    runtime.app_domain = app_domain(runtime.core_library);
    runtime.thread_store = thread_store();
    runtime.collecting_flag = memory_.pointer(runtime.gc_variables, layout_.gc.structures_invalid).value_or(0);
    if (runtime.app_domain == 0 || runtime.thread_store == 0) return std::nullopt;
    return runtime;
  }

 private:
  template <typename Test>
  Address first(Test test) const {
    const auto found = std::ranges::find_if(globals_, test);
    return found == globals_.end() ? 0 : *found;
  }

  /// String's MethodTable names a module and a row, and that row of that module must be String again.
  bool find_core_library(Runtime& runtime) const {
    const MethodTables types(memory_, layout_);
    runtime.string_type = first([&](Address value) {
      if ((memory_.u32(value).value_or(0) & kKindAndComponentSize) != 0x80000002) return false;
      const auto type = types.read(value);
      if (!type || type->base_size != layout_.object.string_base_size) return false;
      runtime.core_library = types.defining_module(*type).value_or(0);
      return runtime.core_library != 0 &&
             type_of_row(memory_, layout_, runtime.core_library, type->type_def_row) == value &&
             types.instance_fields(*type).size() == 2;
    });
    return runtime.string_type != 0;
  }

  /// Neighbouring versions share their other offsets, but not the way from a module to its PE image.
  bool has_image(Address module) const {
    constexpr uint16_t kDosSignature = 0x5A4D;
    const ModuleLayout& at = layout_.module;
    const MaybeAddress base = memory_.follow(memory_.follow(module, at.pe_image), {at.loaded_layout, at.image_base});
    return is_set(base) && memory_.u16(base).value_or(kDosSignature) == kDosSignature;
  }

  /// The AppDomain lists the core library first.
  Address app_domain(Address core_library) const {
    return first([&](Address value) { return read_modules(memory_, layout_, value, 1) == std::vector{core_library}; });
  }

  Address thread_store() const {
    constexpr size_t kMainAndFinalizer = 2;
    const auto is_running = [](const ManagedThread& thread) {
      return thread.os_id != 0 && thread.stack.size() >= 16 * kKiB && thread.stack.size() <= 4 * kGiB;
    };
    const auto starts_well = [&](Address value, size_t limit) {
      const auto threads = read_threads(memory_, layout_, value, limit);
      return threads && std::ranges::any_of(*threads, is_running);
    };
    // A list that is whole is the better proof, but that of a running process or a damaged dump may not be.
    const Address whole =
        first([&](Address value) { return starts_well(value, kMainAndFinalizer) && starts_well(value, SIZE_MAX); });
    return whole != 0 ? whole : first([&](Address value) { return starts_well(value, kMainAndFinalizer); });
  }

  MemoryReader& memory_;
  const RuntimeLayout& layout_;
  const std::vector<Address>& globals_;
};

tl::unexpected<Error> no_runtime(const Target& target, const std::vector<AddressRange>& program_variables = {}) {
  if (auto other = other_runtime(target, program_variables)) return tl::unexpected(std::move(*other));
  if (target.missing_bytes > 0) return heap_not_captured(target, "the data that would show a .NET runtime");
  if (is_bundle(target)) {
    return fail(
        ErrorCode::NoHeap, "this seems to be a single-file .NET app, whose heap can be found only in a full dump",
        {{"Collect a full dump, or run `heaproot collect`.", "dotnet-dump collect --type Full -p PID -o app.core"}});
  }
  return fail(ErrorCode::NoClr,
              fmt::format("no .NET runtime is loaded in this process{}",
                          target.executable.empty() ? "" : fmt::format(" ({})", base_name(target.executable))),
              {{"Check that the dump is of the .NET process itself, not of a shell or launcher that started it.",
                "dotnet-dump ps"},
               collect_dump_hint()});
}

}  // namespace

int major_version(std::string_view version) {
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  return major;
}

std::string shared_runtime_version(const Target& target) {
  const NativeModule* module = runtime_library(target);
  return module == nullptr ? "" : shared_runtime_version(module->path);
}

std::optional<Runtime> recognise_without_gc(MemoryReader& memory, const RuntimeLayout& layout,
                                            const std::vector<Address>& candidates) {
  return Discovery(memory, layout, candidates).run_with(0);
}

bool refresh_lists(MemoryReader& memory, Runtime& runtime) {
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
      fmt::format("{}, so any figures would be guesses; heaproot reads .NET 6 to 10 on Linux x64 and arm64, and on "
                  "Windows x64 and x86",
                  what),
      {{"Open the dump with the runtime's own debugger library instead.", "dotnet-dump analyze DUMP"},
       {"Or make a table from the runtime's symbols, and give it as --layout.", "heaproot layout derive --help"}});
}

tl::unexpected<Error> heap_not_captured(const Target& target, const std::string& what) {
  if (target.missing_bytes > 0) {
    return fail(
        ErrorCode::Truncated,
        fmt::format("the dump is cut off: its last {} are missing, and with them {}",
                    format_bytes(target.missing_bytes), what),
        {{"Copy the file again, or check that the disk had room when it was written.", ""}, collect_dump_hint()});
  }
  return fail(ErrorCode::NoHeap,
              fmt::format("the dump lacks {}; a mini or triage dump holds little more than stacks", what),
              {collect_dump_hint(),
               target.os == Os::Windows
                   ? Hint{"Task Manager and `procdump -ma` write full dumps; for WER, set DumpType to 2.", ""}
                   : Hint{"For dumps on a crash, set DOTNET_DbgMiniDumpType=2.", ""}});
}

Result<Runtime> locate_runtime(const Target& target, MemoryReader& memory, const RuntimeLayout* given) {
  const NativeModule* library = runtime_library(target);
  const NativeModule* host = library != nullptr ? library : module_named(target, base_name(target.executable));
  if (host == nullptr) return no_runtime(target);

  const std::string version = shared_runtime_version(target);
  const auto [globals, plentiful] = read_globals(target, memory, *host);
  const RuntimeLayout* similar = nullptr;
  bool version_is_known = version.empty();
  for (const RuntimeLayout& layout : given != nullptr ? std::span(given, 1) : known_layouts()) {
    if (layout.os != target.os || layout.arch != target.arch || layout.pointer_size != target.pointer_size) continue;
    similar = &layout;
    if (!version.empty() && major_version(version) != layout.major) continue;
    version_is_known = true;
    if (auto runtime = Discovery(memory, layout, globals).run()) {
      runtime->module_path = host->path;
      runtime->version = version;
      runtime->variables = std::ranges::max(variables_of(target, memory, *host), {}, &AddressRange::size);
      return std::move(*runtime);
    }
  }

  if (given != nullptr && (library != nullptr || is_bundle(target)) && plentiful && target.missing_bytes == 0)
    return layout_does_not_fit(target, *given, major_version(version));
  const bool has_gc = similar != nullptr && Discovery(memory, *similar, globals).gc_variables() != 0;
  if (library == nullptr) {
    // NativeAOT has the same GC as a single-file app.
    const std::vector<AddressRange> variables = variables_of(target, memory, *host);
    if (!has_gc || other_runtime(target, variables)) return no_runtime(target, variables);
  }
  if (similar == nullptr) {
    return unsupported_runtime(fmt::format("this is a {} {} process", os_name(target.os), arch_name(target.arch)));
  }
  if (!version_is_known) return unsupported_runtime(fmt::format("this process runs .NET {}", version));
  if (target.missing_bytes > 0 || !plentiful) return heap_not_captured(target, "the managed heap");
  return unsupported_runtime("the runtime's structures match no known layout (a private build, or a damaged dump)");
}

Result<Runtime> find_runtime(const Target& target, MemoryReader& memory, const RuntimeLayout* given) {
  HR_TRY(runtime, locate_runtime(target, memory, given));
  if (refresh_lists(memory, runtime)) return std::move(runtime);
  if (target.missing_bytes > 0) return heap_not_captured(target, "the runtime's list of threads");
  return fail(ErrorCode::Corrupt, "the runtime's list of threads or of assemblies is damaged", {collect_dump_hint()});
}

}  // namespace heaproot
