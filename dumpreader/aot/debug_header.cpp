#include "dumpreader/aot/debug_header.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "dumpreader/clr/layout_keys.h"
#include "dumpreader/clr/module_image.h"

namespace heaproot {
namespace {

/// The header of .NET 8 has version 3, and each release has raised it.
constexpr int kReleaseOfHeaderZero = 5;
constexpr int kOldestRelease = 8;
constexpr int kNewestRelease = 10;
constexpr int kMostHeaderEntries = 256;

/// The positions of variables in the header's list, which no version has changed.
constexpr int kRuntimeInstance = 1;
constexpr int kGcDacVars = 2;
constexpr int kFreeType = 3;

constexpr Bytes kSectionEntrySize = 24;

/// As "RuntimeInstance.m_pThreadStore". Empty if neither the dump nor a file has the program's constants.
std::map<std::string, int> read_named_offsets(MemoryReader& memory, Address header, Address base,
                                              const ImageReader& image) {
  const auto text_at = [&](Address address) {
    constexpr size_t kLongestEntryName = 64;
    const auto bytes = read_bytes(image, address - base, kLongestEntryName);
    return std::string(Cursor(bytes).c_string());
  };
  std::map<std::string, int> offsets;
  Address entry = memory.pointer(header, 16).value_or(0);
  for (int count = 0; count < kMostHeaderEntries && is_set(memory.pointer(entry)); ++count, entry += 24) {
    const std::string type = text_at(memory.pointer(entry).value_or(0));
    // .NET 8 has another name for a thread's record.
    offsets[fmt::format("{}.{}", type == "ThreadBuffer" ? "RuntimeThreadLocals" : type,
                        text_at(memory.pointer(entry, 8).value_or(0)))] = memory.u16(entry, 16).value_or(0);
  }
  return offsets;
}

/// The GC is that of CoreCLR of the same version. Where the names are missing, the offsets are those of the release.
RuntimeLayout native_aot_layout(const RuntimeLayout& core_clr, const std::map<std::string, int>& named) {
  RuntimeLayout layout{.major = core_clr.major, .handle = core_clr.handle};
  const auto offset = [&](const std::string& name, int usual) {
    const auto found = named.find(name);
    return found != named.end() ? found->second : usual;
  };
  const bool has_sampling_limit = layout.major >= 10;
  ThreadLayout& thread = layout.thread;
  thread.first_link = offset("ThreadStore.m_ThreadList", 0);
  thread.link = offset("RuntimeThreadLocals.m_pNext", has_sampling_limit ? 96 : 88);
  thread.os_id = offset("RuntimeThreadLocals.m_threadId", 184);
  thread.allocation_pointer = has_sampling_limit ? offset("RuntimeThreadLocals.m_eeAllocContext", 0) +
                                                       offset("ee_alloc_context.m_rgbAllocContextBuffer", 8)
                                                 : offset("RuntimeThreadLocals.m_rgbAllocContextBuffer", 0);
  // The header leaves these out. They come just before the id.
  thread.stack_base = thread.os_id - 8;
  thread.stack_limit = thread.os_id - 16;
  layout.statics.thread_locals = thread.os_id - 32;
  // A table of handles starts with a lock, whose size is the C library's.
  layout.handle.first_segment = {48, 56, 64, 72, 80, 88, 96, 104};
  return layout;
}

/// After the signature come two version numbers, flags, the count of sections and the size of an entry.
MaybeAddress find_program_header(const Target& target, MemoryReader& memory,
                                 const std::vector<AddressRange>& variables) {
  for (const Address header : find_text(*target.memory, variables, {"RTR\0", 4})) {
    if (header % 8 == 0 && memory.u16(header, 12) > 0 && memory.u8(header, 14) == kSectionEntrySize) return header;
  }
  return std::nullopt;
}

}  // namespace

// A cookie, two version numbers, and flags that hold nothing but the pointer size.
MaybeAddress find_debug_header(const Target& target, MemoryReader& memory, const NativeModule& program) {
  for (const Address header : find_text(*target.memory, variables_of(target, memory, program), "DNDH")) {
    const uint16_t version = memory.u16(header, 4).value_or(0);
    if (version >= 1 && version < 100 && memory.u32(header, 8) == target.pointer_size / 8) return header;
  }
  return std::nullopt;
}

Result<Runtime> locate_native_aot(const Target& target, MemoryReader& memory, const NativeModule& program,
                                  Address header, BinaryFinder& finder) {
  const int version = memory.u16(header, 4).value_or(0);
  const int major = version + kReleaseOfHeaderZero;
  if (target.os != Os::Linux || target.arch != Arch::X64 || major < kOldestRelease || major > kNewestRelease) {
    return fail(
        ErrorCode::UnsupportedRuntime,
        fmt::format("this process runs NativeAOT on {} {} with version {} of its debug header, whose heap heaproot "
                    "reads only from a .gcdump; it reads that of .NET {} to {} on Linux x64",
                    os_name(target.os), arch_name(target.arch), version, kOldestRelease, kNewestRelease),
        {{"Publish it with EventSourceSupport=true, and collect one from the running process.",
          "dotnet-gcdump collect -p PID"}});
  }
  const Address base = program.range.start;
  const auto named = read_named_offsets(memory, header, base,
                                        image_in_memory(memory, base, open_module_file(target, program, finder)));
  HR_TRY(core_clr, layout_named(layout_name({.major = major})));
  const RuntimeLayout layout = native_aot_layout(*core_clr, named);
  const auto variable = [&](int index) {
    return memory.element(memory.pointer(header, 24), 2 * index + 1).value_or(0);
  };
  const std::vector<AddressRange> variables = variables_of(target, memory, program);
  const MaybeAddress program_header = find_program_header(target, memory, variables);
  const MaybeAddress thread_store = memory.pointer(variable(kRuntimeInstance));
  if (!is_gc_dac_vars(memory, layout.gc, variable(kGcDacVars)) || !is_set(thread_store) || !program_header)
    return heap_not_captured(target, "the managed heap");
  return Runtime{.layout = std::make_shared<const RuntimeLayout>(layout),
                 .is_native_aot = true,
                 .code = tl::unexpected<std::string>("heaproot cannot read the stacks of NativeAOT"),
                 .module_path = program.path,
                 .variables = std::ranges::max(variables, {}, &AddressRange::size),
                 .gc = read_gc_dac_vars(memory, layout.gc, variable(kGcDacVars)),
                 .free_type = variable(kFreeType),
                 .thread_store = thread_store.value_or(0),
                 .modules = {*program_header}};
}

bool refresh_native_aot_threads(MemoryReader& memory, Runtime& runtime) {
  const ThreadLayout& at = runtime.layout->thread;
  std::vector<ManagedThread> threads;
  std::unordered_set<Address> passed;
  MaybeAddress record = memory.pointer(runtime.thread_store, at.first_link);
  for (; record && *record != 0; record = memory.pointer(record, at.link)) {
    const auto os_id = memory.u32(record, at.os_id);
    const MaybeAddress base = memory.pointer(record, at.stack_base);
    const MaybeAddress limit = memory.pointer(record, at.stack_limit);
    if (!os_id || !base || !limit || threads.size() == kMostThreads || !passed.insert(*record).second) return false;
    ManagedThread& thread = threads.emplace_back(ManagedThread{*record, *os_id});
    if (*limit < *base) thread.stack = {*limit, *base};
    read_allocation_context(memory, record, at.allocation_pointer, thread);
  }
  if (!record || threads.empty()) return false;
  // The newest thread is first.
  runtime.threads.assign(threads.rbegin(), threads.rend());
  return true;
}

AddressRange find_section(MemoryReader& memory, const Runtime& runtime, ProgramSection section) {
  const Address header = runtime.modules.front();
  for (Bytes index = 0; index < memory.u16(header, 12).value_or(0); ++index) {
    const Address entry = header + 16 + index * kSectionEntrySize;
    const AddressRange range{memory.element(entry, 1).value_or(0), memory.element(entry, 2).value_or(0)};
    if (memory.u32(entry) == static_cast<uint32_t>(section) && range.start <= range.end) return range;
  }
  return {};
}

}  // namespace heaproot
