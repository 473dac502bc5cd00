#include "dumpreader/layouts/layout_rules.h"

#include <array>

namespace heaproot {

std::span<const LayoutRule> layout_rules() {
  static constexpr auto kRules = std::to_array<LayoutRule>({
      {"gc.generation_size", "GcDacVars.generation_size"},
      {"gc.generation_count", "GcDacVars.total_generation_count"},
      {"gc.generation_table", "GcDacVars.generation_table"},
      {"gc.max_generation", "GcDacVars.max_gen"},
      {"gc.background_state", "GcDacVars.current_c_gc_state"},
      {"gc.ephemeral_segment", "GcDacVars.ephemeral_heap_segment"},
      {"gc.alloc_allocated", "GcDacVars.alloc_allocated"},
      {"gc.finalize_queue", "GcDacVars.finalize_queue"},
      {"gc.heap_count", "GcDacVars.n_heaps"},
      {"gc.heaps", "GcDacVars.g_heaps"},
      {"gc.structures_invalid", "GcDacVars.gc_structures_invalid_cnt"},
      {"gc.handle_table_map", "GcDacVars.handle_table_map"},
      {"gc.heap_field_offsets", "GcDacVars.gc_heap_field_offsets"},
      {"gc.generation_field_offsets", "GcDacVars.generation_field_offsets"},

      {"segment.allocated", "WKS::heap_segment.allocated"},
      {"segment.committed", "WKS::heap_segment.committed"},
      {"segment.first_object", "WKS::heap_segment.mem"},
      {"segment.flags", "WKS::heap_segment.flags"},
      {"segment.next", "WKS::heap_segment.next"},

      {"thread.first_link", "ThreadStore.m_ThreadList.m_link"},
      {"thread.first_link", "ThreadStore.m_ThreadList.m_pHead"},
      {"thread.link", "Thread.m_Link"},
      {"thread.link", "Thread.m_pNext"},
      {"thread.links_to_threads", "unless Thread.m_Link"},
      {"thread.links_to_threads", "if Thread.m_pNext"},
      {"thread.os_id", "Thread.m_OSThreadId"},
      {"thread.stack_base", "Thread.m_CacheStackBase"},
      {"thread.allocation_holder", "Thread.m_pRuntimeThreadLocals"},
      {"thread.allocation_holder", "unless Thread.m_alloc_context"},
      {"thread.allocation_pointer", "RuntimeThreadLocals.alloc_context.m_GCAllocContext.alloc_ptr"},
      {"thread.allocation_pointer", "RuntimeThreadLocals.alloc_context.alloc_ptr"},
      {"thread.allocation_pointer", "Thread.m_alloc_context.alloc_ptr"},

      {"method_table.flags2", "MethodTable.m_dwFlags2"},
      {"method_table.flags2", "MethodTable.m_wFlags2"},
      {"method_table.virtual_count", "MethodTable.m_wNumVirtuals"},
      {"method_table.parent", "MethodTable.m_pParentMethodTable"},
      {"method_table.module", "MethodTable.m_pModule"},
      {"method_table.module", "MethodTable.m_pLoaderModule"},
      {"method_table.ee_class", "MethodTable.m_pEEClass"},
      {"method_table.per_instance_info", "MethodTable.m_pPerInstInfo"},
      // The standalone GC and Native AOT have a smaller MethodTable of their own, without this member.
      {"method_table.size", "MethodTable.m_pInterfaceMap pointer"},
      {"method_table.auxiliary_data", "MethodTable.m_pAuxiliaryData"},
      {"method_table.auxiliary_loader_module", "MethodTableAuxiliaryData.m_pLoaderModule"},

      {"ee_class.optional_fields", "EEClass.m_rpOptionalFields"},
      {"ee_class.method_table", "EEClass.m_pMethodTable"},
      {"ee_class.fields", "EEClass.m_pFieldDescList"},
      {"ee_class.counts_position", "EEClass.m_cbFixedEEClassFields"},
      {"ee_class.instance_field_count", "EEClass.m_NumInstanceFields"},
      {"ee_class.static_field_count", "EEClass.m_NumStaticFields"},

      {"module.assembly_list", "AppDomain.m_Assemblies.m_array"},
      {"module.entry_to_module", "DomainAssembly.m_pModule"},
      {"module.entry_to_module", "DomainAssembly.m_pAssembly, Assembly.m_pModule"},
      {"module.entry_to_module", "Assembly.m_pModule"},
      {"module.pe_image", "Module.m_pPEAssembly, PEAssembly.m_PEImage"},
      {"module.pe_image", "Module.m_file, PEFile.m_identity"},
      {"module.image_path", "PEImage.m_path.m_buffer"},
      // The loaded layout is the last.
      {"module.loaded_layout", "PEImage.m_pLayouts sizeof(PEImage.m_pLayouts) -pointer"},
      {"module.image_base", "PEImageLayout.m_base"},
      {"module.image_size", "PEImageLayout.m_size"},
      {"module.image_flags", "PEImageLayout.m_flags"},
      {"module.type_def_map", "Module.m_TypeDefToMethodTableMap"},
      {"module.type_hash", "Module.m_pAvailableParamTypes"},
      {"module.emitted_metadata", "Module.m_pDynamicMetadata"},
      {"module.emitted_metadata", "ReflectionModule.m_pDynamicMetadata"},
      {"module.loader_allocator_handle", "Module.m_loaderAllocator, LoaderAllocator.m_hLoaderAllocatorObjectHandle"},
      {"module.loader_allocator_handle",
       "Module.m_pAssembly, Assembly.m_pLoaderAllocator, LoaderAllocator.m_hLoaderAllocatorObjectHandle"},
      {"module.pointer_target", "ParamTypeDesc.m_Arg"},

      {"handle.first_segment", "HandleTable.pSegmentList"},
      {"handle.next_segment", "TableSegment.pNextSegment"},
      {"handle.free_masks", "TableSegment.rgFreeMask"},
      {"handle.block_types", "TableSegment.rgBlockType"},
      {"handle.block_companions", "TableSegment.rgUserData"},
      {"handle.handles", "TableSegment.rgValue"},
      // These arrays have a byte for each block, and for each type of block. The internal type is the last.
      {"handle.blocks_per_segment", "sizeof(TableSegment.rgBlockType)"},
      {"handle.first_internal_type", "sizeof(TableSegment.rgTail) -1"},

      {"statics.thread_locals", "Thread.m_ThreadLocalDataPtr"},
      {"statics.thread_locals", "Thread.m_ThreadLocalBlock.m_pTLMTable"},
      {"statics.domain_local_module", "Module.m_ModuleID"},
      {"statics.dynamic_classes", "DomainLocalModule.m_pDynamicClassTable"},
      {"statics.module_statics", "DomainLocalModule.m_pGCStatics"},
      {"statics.module_index", "DomainLocalModule.m_ModuleIndex"},
      {"statics.dynamic_class_id", "EEClassOptionalFields.m_cbModuleDynamicID"},
      {"statics.module_thread_statics", "ThreadLocalModule.m_pGCStatics"},
      // Both lie just before the auxiliary data.
      {"statics.type_statics", "DynamicStaticsInfo.m_pGCStatics -sizeof(DynamicStaticsInfo)"},
      {"statics.thread_static_index", "ThreadStaticsInfo.GCTlsIndex -sizeof(ThreadStaticsInfo)"},
      {"statics.thread_static_arrays", "ThreadLocalData.pNonCollectibleTlsArrayData"},
      {"statics.collectible_thread_static_handles", "ThreadLocalData.pCollectibleTlsArrayData"},
  });
  return kRules;
}

}  // namespace heaproot
