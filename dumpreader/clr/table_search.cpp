#include "dumpreader/clr/table_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/clr/modules.h"
#include "dumpreader/clr/other_runtimes.h"
#include "dumpreader/sources/input_file.h"

namespace heaproot {
namespace {

constexpr Bytes kLargestGlobals = 64 * kMiB;
constexpr uint32_t kKindAndComponentSize = 0x800FFFFF;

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
    return first([&](Address value) { return is_gc_dac_vars(memory_, layout_.gc, value); });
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
    std::optional<Runtime> runtime = run_without_gc();
    if (runtime) runtime->gc = read_gc_dac_vars(memory_, layout_.gc, variables);
    return runtime;
  }

  std::optional<Runtime> run_without_gc() const {
    Runtime runtime{.free_type = free_type()};
    if (runtime.free_type == 0) return std::nullopt;
    if (!find_core_library(runtime) || !has_image(runtime.core_library)) return std::nullopt;
    runtime.app_domain = app_domain(runtime.core_library);
    runtime.thread_store = thread_store();
    if (runtime.app_domain == 0 || runtime.thread_store == 0) return std::nullopt;
    runtime.layout = std::make_shared<const RuntimeLayout>(layout_);
    runtime.code = code_layout_of(layout_);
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

tl::unexpected<Error> no_runtime(const Target& target) {
  if (auto other = other_runtime(target)) return tl::unexpected(std::move(*other));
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
               collect_dump_hint(target.os)});
}

}  // namespace

std::optional<Runtime> recognise_without_gc(MemoryReader& memory, const RuntimeLayout& layout,
                                            const std::vector<Address>& candidates) {
  return Discovery(memory, layout, candidates).run_without_gc();
}

Result<Runtime> locate_by_tables(const Target& target, MemoryReader& memory, const RuntimeLayout* given) {
  const NativeModule* library = runtime_library(target);
  const NativeModule* host = runtime_host(target);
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
      if (given != nullptr) runtime->source = LayoutSource::File;
      runtime->variables = std::ranges::max(variables_of(target, memory, *host), {}, &AddressRange::size);
      return std::move(*runtime);
    }
  }

  if (given != nullptr && (library != nullptr || is_bundle(target)) && plentiful && target.missing_bytes == 0)
    return layout_does_not_fit(target, *given, major_version(version));
  const bool has_gc = similar != nullptr && Discovery(memory, *similar, globals).gc_variables() != 0;
  if (library == nullptr && !has_gc) return no_runtime(target);
  if (similar == nullptr) {
    return unsupported_runtime(fmt::format("this is a {} {} process", os_name(target.os), arch_name(target.arch)));
  }
  if (!version_is_known) return unsupported_runtime(fmt::format("this process runs .NET {}", version));
  if (target.missing_bytes > 0 || !plentiful) return heap_not_captured(target, "the managed heap");
  // Only a full dump has the start of the runtime's image.
  if (target.os == Os::Windows && !memory.u16(host->range.start)) return types_not_captured(target);
  return unsupported_runtime("the runtime's structures match no known layout (a private build, or a damaged dump)");
}

tl::unexpected<Error> layout_does_not_fit(const Target& target, const RuntimeLayout& layout, int major) {
  std::string reason = "the runtime's structures are not where it says";
  if (layout.os != target.os || layout.arch != target.arch) {
    reason = fmt::format(R"(its "os" and "arch" are {} {}, and the process's are {} {})", os_name(layout.os),
                         arch_name(layout.arch), os_name(target.os), arch_name(target.arch));
  } else if (major != 0 && major != layout.major) {
    reason = fmt::format(R"(its "major" is {}, and the process runs .NET {})", layout.major, major);
  } else if (const auto table = layout_named(layout_name(layout))) {
    const std::vector<std::string_view> keys = differing_keys(layout, **table);
    if (!keys.empty()) reason += fmt::format("; it differs from {} in {}", layout_name(layout), fmt::join(keys, ", "));
  }
  return fail(ErrorCode::UnsupportedRuntime, "the layout file does not fit: " + reason,
              {{"Derive a table from the debug information of this very build.",
                "heaproot layout derive libcoreclr.so.dbg -o layout.json"}});
}

}  // namespace heaproot
