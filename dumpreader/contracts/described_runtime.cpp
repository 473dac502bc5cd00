#include "dumpreader/contracts/described_runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "dumpreader/clr/method_table.h"
#include "dumpreader/contracts/described_code.h"
#include "dumpreader/contracts/described_layout.h"
#include "dumpreader/contracts/formulas.h"

namespace heaproot {
namespace {

/// Server GC has each as a member of GCHeap, and workstation GC as a variable whose name starts with that.
constexpr auto kDescribedHeapVariables = std::to_array<std::pair<MaybeAddress HeapVariables::*, std::string_view>>({
    {&HeapVariables::generation_table, "GenerationTable"},
    {&HeapVariables::ephemeral_segment, "EphemeralHeapSegment"},
    {&HeapVariables::alloc_allocated, "AllocAllocated"},
    {&HeapVariables::finalize_queue, "FinalizeQueue"},
    {&HeapVariables::mark_array, "MarkArray"},
    {&HeapVariables::next_sweep_object, "NextSweepObj"},
    {&HeapVariables::lowest_marked, "BackgroundMinSavedAddr"},
    {&HeapVariables::highest_marked, "BackgroundMaxSavedAddr"},
});

GcVariables described_gc(const ContractDescriptor& descriptor, Formulas& formulas) {
  GcVariables gc{.collecting_flag = formulas.variable("StructureInvalidCount"),
                 .background_state = formulas.variable("CurrentGCState"),
                 .handle_table_map = formulas.variable("HandleTableMap"),
                 .generation_size = static_cast<Bytes>(formulas.offset("sizeof(Generation)")),
                 .start_segment = formulas.offset("Generation.StartSegment")};
  if (descriptor.numbers.contains("Generation.AllocationStart"))
    gc.allocation_start = formulas.offset("Generation.AllocationStart");
  const bool is_server = descriptor.variables.contains("Heaps");
  if (is_server) {
    gc.heaps = formulas.variable("Heaps");
    gc.heap_count = formulas.variable("NumHeaps");
    gc.handle_table_count = formulas.variable("TotalCpuCount");
  }
  for (const auto& [member, name] : kDescribedHeapVariables) {
    gc.heap.*member = is_server ? static_cast<Address>(formulas.offset(fmt::format("GCHeap.{}", name)))
                                : formulas.variable(fmt::format("GCHeap{}", name));
  }
  return gc;
}

}  // namespace

Result<Runtime> locate_by_descriptor(const Target& target, MemoryReader& memory, const NativeModule& host,
                                     const ContractDescriptor& descriptor) {
  const auto is_platform = [&](const RuntimeLayout& one) { return one.os == target.os && one.arch == target.arch; };
  if (std::ranges::none_of(known_layouts(), is_platform))
    return unsupported_runtime(fmt::format("this is a {} {} process", os_name(target.os), arch_name(target.arch)));
  // The GC adds its part when it starts, and a small dump lacks the pointer to it.
  if (!descriptor.contracts.contains("GC")) return heap_not_captured(target, "the managed heap");
  HR_TRY(layout, layout_from(descriptor, target.os, target.arch));
  Formulas formulas(descriptor, layout.pointer_size);
  const auto value_of = [&](std::string_view name) { return memory.pointer(formulas.variable(name)).value_or(0); };
  Runtime runtime{.layout = std::make_shared<const RuntimeLayout>(layout),
                  .source = LayoutSource::Descriptor,
                  .code = code_layout_from(descriptor, layout),
                  .module_path = host.path,
                  .version = printable(descriptor.strings.at("RuntimeProductVersionString")),
                  .variables = std::ranges::max(variables_of(target, memory, host), {}, &AddressRange::size),
                  .gc = described_gc(descriptor, formulas),
                  .free_type = value_of("FreeObjectMethodTable"),
                  .string_type = value_of("StringMethodTable"),
                  .app_domain = value_of("AppDomain"),
                  .thread_store = value_of("ThreadStore"),
                  .sync_table = formulas.variable("SyncTableEntries")};
  if (!formulas.fault().empty())
    return unsupported_runtime(fmt::format("this process runs .NET {}, but {}", runtime.version, formulas.fault()));
  if (runtime.free_type == 0 || runtime.app_domain == 0 || runtime.thread_store == 0)
    return heap_not_captured(target, "the managed heap");
  const MethodTables tables(memory, layout);
  const std::optional<MethodTable> string = tables.read(runtime.string_type);
  runtime.core_library = string ? tables.defining_module(*string).value_or(0) : 0;
  if (runtime.core_library == 0) return types_not_captured(target);
  return runtime;
}

}  // namespace heaproot
