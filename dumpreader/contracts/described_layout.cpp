#include "dumpreader/contracts/described_layout.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"
#include "dumpreader/contracts/formulas.h"
#include "dumpreader/contracts/known_contracts.h"

namespace heaproot {
namespace {

struct DescribedKey {
  std::string_view key;
  std::string_view formula;
  /// For .NET 9 and 10, where that differs.
  std::string_view older_formula = {};
};

constexpr auto kDescribedKeys = std::to_array<DescribedKey>({
    {"object.minimum_size", "ArrayBaseSize"},
    {"object.array_elements", "sizeof(Array)"},
    {"segment.allocated", "HeapSegment.Allocated"},
    {"segment.committed", "HeapSegment.Committed"},
    {"segment.first_object", "HeapSegment.Mem"},
    {"segment.flags", "HeapSegment.Flags"},
    {"segment.next", "HeapSegment.Next"},
    {"thread.first_link", "ThreadStore.FirstThreadLink"},
    {"thread.link", "Thread.LinkNext"},
    {"thread.os_id", "Thread.OSId"},
    {"thread.stack_base", "Thread.CachedStackBase"},
    {"thread.stack_limit", "Thread.CachedStackLimit"},
    {"thread.allocation_holder", "Thread.RuntimeThreadLocals"},
    {"thread.allocation_pointer",
     "RuntimeThreadLocals.AllocContext + EEAllocContext.GCAllocationContext + GCAllocContext.Pointer",
     "RuntimeThreadLocals.AllocContext + GCAllocContext.Pointer"},
    {"method_table.flags2", "MethodTable.MTFlags2"},
    {"method_table.virtual_count", "MethodTable.NumVirtuals"},
    {"method_table.parent", "MethodTable.ParentMethodTable"},
    {"method_table.module", "MethodTable.Module"},
    {"method_table.ee_class", "MethodTable.EEClassOrCanonMT"},
    {"method_table.per_instance_info", "MethodTable.PerInstInfo"},
    {"method_table.size", "sizeof(MethodTable)"},
    {"method_table.auxiliary_data", "MethodTable.AuxiliaryData"},
    {"method_table.auxiliary_loader_module", "MethodTableAuxiliaryData.LoaderModule"},
    {"ee_class.optional_fields", "EEClass.OptionalFields"},
    {"ee_class.method_table", "EEClass.MethodTable"},
    {"ee_class.fields", "EEClass.FieldDescList"},
    {"ee_class.instance_field_count", "EEClass.NumInstanceFields"},
    {"ee_class.static_field_count", "EEClass.NumStaticFields"},
    {"ee_class.field_size", "sizeof(FieldDesc)"},
    {"module.assembly_list", "AppDomain.AssemblyList", "AppDomain.DomainAssemblyList"},
    {"module.entry_to_module", "Assembly.Module"},
    {"module.pe_image", "Module.PEAssembly , PEAssembly.PEImage"},
    {"module.path", "Module.Path"},
    {"module.loaded_layout", "PEImage.LoadedImageLayout"},
    {"module.flat_layout", "PEImage.FlatImageLayout"},
    {"module.image_base", "PEImageLayout.Base"},
    {"module.image_size", "PEImageLayout.Size"},
    {"module.image_flags", "PEImageLayout.Flags"},
    {"module.type_def_map", "Module.TypeDefToMethodTableMap"},
    {"module.type_hash", "Module.AvailableTypeParams"},
    {"module.emitted_metadata", "Module.DynamicMetadata"},
    {"module.loader_allocator_handle", "Module.LoaderAllocator , LoaderAllocator.ObjectHandle"},
    {"module.pointer_target", "ParamTypeDesc.TypeArg"},
    {"handle.first_segment", "HandleTable.SegmentList"},
    {"handle.next_segment", "TableSegment.NextSegment"},
    {"handle.block_companions", "TableSegment.RgUserData"},
    {"handle.handles", "TableSegment.RgValue"},
    {"handle.blocks_per_segment", "HandleBlocksPerSegment"},
    {"handle.first_internal_type", "HandleMaxInternalTypes - 1"},
    {"handle.tails", "TableSegment.RgTail"},
    {"handle.next_blocks", "TableSegment.RgAllocation"},
    {"statics.thread_locals", "Thread.ThreadLocalDataPtr"},
    {"statics.type_statics", "DynamicStaticsInfo.GCStatics - sizeof(DynamicStaticsInfo)"},
    {"statics.thread_static_index", "ThreadStaticsInfo.GCTlsIndex - sizeof(ThreadStaticsInfo)"},
    {"statics.thread_static_arrays", "ThreadLocalData.NonCollectibleTlsArrayData"},
    {"statics.collectible_thread_static_handles", "ThreadLocalData.CollectibleTlsArrayData"},
});

constexpr auto kFixedHeapOffsets = std::to_array<FixedOffset>({
    {"MethodTable.MTFlags"},
    {"MethodTable.BaseSize", 4},
    {"Array.m_NumComponents", 0, 1},
    {"String.m_StringLength", 0, 1},
    {"FieldDesc.MTOfEnclosingClass"},
    {"FieldDesc.DWord1", 0, 1},
    {"FieldDesc.DWord2", 4, 1},
    {"GenericsDictInfo.NumDicts", -4, 1},
    {"GenericsDictInfo.NumTypeArgs", -2, 1},
    {"ThreadStore.ThreadCount - ThreadStore.FirstThreadLink", 0, 1},
    {"GCAllocContext.Limit - GCAllocContext.Pointer", 0, 1},
    {"GCAllocContext.AllocBytes - GCAllocContext.Pointer", 0, 2},
    {"ThreadLocalData.NonCollectibleTlsDataCount"},
    {"ThreadLocalData.CollectibleTlsDataCount", 4},
    {"NumberOfTlsOffsetsNotUsedInNoncollectibleArray", 2},
    {"ArrayListBase.Count"},
    {"ArrayListBase.FirstBlock", 0, 1},
    {"ArrayListBlock.Size", 0, 1},
    {"ArrayListBlock.ArrayStart", 0, 2},
    {"ModuleLookupMap.TableData", 0, 1},
    {"ModuleLookupMap.Count", 0, 2},
    {"EETypeHashTable.Buckets", 0, 2},
    {"EETypeHashTable.VolatileEntryNextEntry", 0, 1},
    {"DynamicMetadata.Data", 4},
    {"SyncTableEntry.Object", 0, 1},
    {"TotalGenerationCount", 5},
    {"CFinalize.FillPointers"},
    {"CFinalizeFillPointersLength", 7},
    {"HeapSegment.BackgroundAllocated - HeapSegment.Next", 0, 1},
    {"HandleTableMap.BucketsPtr"},
    {"HandleTableMap.Next", 0, 1},
    {"HandleTableBucket.Table"},
    {"InitialHandleTableArraySize", 10},
    {"HandlesPerBlock", 64},
    {"BlockInvalid", 0xFF},
    {"DebugDestroyedHandleValue"},
});

/// What the contracts themselves fix, and what the platform does.
RuntimeLayout layout_of_contracts(int major, Os os, Arch arch) {
  RuntimeLayout layout{.major = major, .os = os, .arch = arch, .pointer_size = pointer_size_of(arch)};
  if (layout.pointer_size == 4) layout.object = {.alignment = 4, .string_base_size = 14};
  if (os != Os::Linux || arch != Arch::X64) layout.thread.red_zone = 0;
  layout.thread.links_to_threads = true;
  layout.method_table = {.row_shift = 8, .collectible_flag = 0x00200000};
  layout.module.first_type_bucket = 3;
  return layout;
}

}  // namespace

Result<RuntimeLayout> layout_from(const ContractDescriptor& descriptor, Os os, Arch arch) {
  const auto version = descriptor.strings.find("RuntimeProductVersionString");
  const std::string name = version != descriptor.strings.end() ? printable(version->second) : "";
  const std::string subject = name.empty() ? "this process runs a .NET" : "this process runs .NET " + name;
  if (const auto unknown = unknown_contracts(descriptor, ContractUse::Heap); !unknown.empty()) {
    return unsupported_runtime(
        fmt::format("{}, with contracts that this release does not know: {}", subject, fmt::join(unknown, ", ")));
  }
  RuntimeLayout layout = layout_of_contracts(major_version(name), os, arch);
  Formulas formulas(descriptor, layout.pointer_size);
  if (layout.major < 1 || layout.major > kHighestMajor) formulas.note_fault("RuntimeProductVersionString");
  for (const DescribedKey& described : kDescribedKeys) {
    const std::optional<LayoutValue> value = formulas.try_chain(described.formula);
    if (!value || !layout_key_named(described.key)->set(layout, *value)) formulas.note_fault(described.formula);
  }
  formulas.expect(kFixedHeapOffsets);
  if (!formulas.fault().empty()) return unsupported_runtime(fmt::format("{}, but {}", subject, formulas.fault()));
  return layout;
}

DescriptorAgreement amend_layout(RuntimeLayout& table, const ContractDescriptor& descriptor) {
  const Formulas formulas(descriptor, table.pointer_size);
  DescriptorAgreement agreement;
  for (const DescribedKey& described : kDescribedKeys) {
    const LayoutKey& key = *layout_key_named(described.key);
    const LayoutValue own = key.get(table);
    std::optional<LayoutValue> value = formulas.try_chain(described.formula);
    if (!value && !described.older_formula.empty()) value = formulas.try_chain(described.older_formula);
    // The table does without that member.
    if (!value || (key.is_optional && own.front() == kAbsent)) continue;
    // Before .NET 11, the list of assemblies leads to each through a record that the descriptor leaves out.
    if (key.name == "module.entry_to_module" && !describes_whole_runtime(descriptor)) value->insert(value->begin(), 0);
    ++agreement.compared;
    if (*value == own) continue;
    agreement.differing.push_back(key.name);
    key.set(table, *value);
  }
  return agreement;
}

}  // namespace heaproot
