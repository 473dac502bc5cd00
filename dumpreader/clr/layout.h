// Where the runtime keeps things. Up to .NET 10 there is one table per major version, OS and architecture, and later
// runtimes describe themselves. Offsets are in bytes, and a list of offsets is a chain of pointers to follow. Names are
// the runtime's own, so that they can be looked up in dotnet/runtime. The defaults hold for every 64-bit runtime that
// has a table; layout_tables.cpp has the rest.
#pragma once

#include <span>
#include <vector>

#include "dumpreader/sources/target.h"

namespace heaproot {

/// Marks something that a runtime does not have.
inline constexpr int kAbsent = -1;

/// An object starts with its MethodTable; the length of an array or string follows it.
struct ObjectLayout {
  unsigned minimum_size = 24;
  unsigned alignment = 8;
  /// On the large and pinned heaps.
  unsigned large_alignment = 8;
  unsigned string_base_size = 22;
  unsigned array_elements = 16;
};

/// GcDacVars. Its slots point to the GC's variables.
struct GcLayout {
  int generation_size = 8;
  int generation_count = 16;
  int generation_table = 48;
  int max_generation = 56;
  int background_state = 72;
  int ephemeral_segment = 80;
  int alloc_allocated = 120;
  int finalize_queue = 144;
  int heap_count = 176;
  int heaps = 184;
  int structures_invalid = 192;
  int handle_table_map = 232;
  int heap_field_offsets = 240;
  int generation_field_offsets = 248;
  int newest_major_version = 2;
};

struct SegmentLayout {
  int allocated = 0;
  int committed = 8;
  int first_object = 32;
  int flags = 40;
  int next = 48;
};

struct ThreadLayout {
  /// In ThreadStore. The last link and the count follow it.
  int first_link = 0;
  int link = 0;
  int os_id = 0;
  int stack_base = 0;
  /// If absent, it follows the base.
  int stack_limit = kAbsent;
  /// From a Thread to what holds its allocation context, and the allocation pointer there. The limit follows it.
  std::vector<int> allocation_holder;
  int allocation_pointer = 0;
  /// How far below the stack pointer a leaf function may keep values.
  unsigned red_zone = 128;
  /// From .NET 11 on, a link points at the next Thread rather than at its link, and the count follows the first.
  bool links_to_threads = false;
};

struct MethodTableLayout {
  int flags2 = 8;
  int virtual_count = 12;
  int parent = 16;
  int module = 24;
  int ee_class = 40;
  /// The element type of an array, or the dictionaries of a generic type.
  int per_instance_info = 48;
  int size = 64;
  /// The TypeDef row is `flags2` shifted right by this.
  unsigned row_shift = 0;
  uint32_t collectible_flag = 0;
  /// Where this is absent, `module` is the loader module and the defining module may be in an optional slot.
  int auxiliary_data = kAbsent;
  int auxiliary_loader_module = 8;
};

struct EEClassLayout {
  int optional_fields = 8;
  int method_table = 16;
  int fields = 24;
  /// If present, the byte here says where the counts are, and they have 32 bits. Otherwise they have 16.
  int counts_position = kAbsent;
  int instance_field_count = 0;
  int static_field_count = 0;
  /// Of a FieldDesc. If absent, it is a pointer and 8 bytes.
  int field_size = kAbsent;
};

struct ModuleLayout {
  /// In AppDomain.
  int assembly_list = 0;
  std::vector<int> entry_to_module;
  std::vector<int> pe_image;
  /// If absent, the PEImage has it.
  int path = kAbsent;
  /// In PEImage. The flat layout serves where there is no loaded one.
  int image_path = 16;
  int loaded_layout = 0;
  int flat_layout = kAbsent;
  /// In PEImageLayout.
  int image_base = 8;
  int image_size = 16;
  int image_flags = 20;
  int type_def_map = 0;
  int type_hash = 0;
  /// The first slot of the hash's bucket array that is a bucket. If it is not 0, slot 0 holds the bucket count.
  int first_type_bucket = 0;
  /// Points to the metadata of a Reflection.Emit module: a length, then the bytes or, at `emitted_bytes`, a pointer.
  int emitted_metadata = 0;
  int emitted_bytes = kAbsent;
  std::vector<int> loader_allocator_handle;
  /// In a TypeDesc for a pointer.
  int pointer_target = 0;
};

struct HandleLayout {
  /// In a HandleTable. The standalone GC may differ from the built-in one, so each is tried.
  std::vector<int> first_segment;
  /// The segment's owner and its count of blocks follow it.
  int next_segment = 0;
  int free_masks = 600;
  int block_types = 1560;
  int block_companions = 1680;
  int handles = 4096;
  unsigned blocks_per_segment = 120;
  /// Blocks of this type and above hold no handles.
  uint8_t first_internal_type = 0;
  /// If present, the blocks of each type are found as a ring that starts at its tail, not by masks and types.
  int tails = kAbsent;
  int next_blocks = kAbsent;
};

enum class StaticsScheme : uint8_t {
  /// Through a DomainLocalModule and a ThreadLocalModule.
  PerModule,
  /// Through each MethodTable's auxiliary data.
  PerType,
};

struct StaticsLayout {
  StaticsScheme scheme = StaticsScheme::PerType;
  /// In Thread: its table of ThreadLocalModules, or its ThreadLocalData.
  int thread_locals = 0;

  // PerModule. The first is in Module, the next three in DomainLocalModule, then EEClassOptionalFields and
  // ThreadLocalModule.
  int domain_local_module = kAbsent;
  int dynamic_classes = 8;
  int module_statics = 32;
  int module_index = 40;
  int dynamic_class_id = 16;
  int module_thread_statics = 16;

  // PerType. The first two are relative to the auxiliary data, the others in ThreadLocalData.
  int type_statics = -24;
  int thread_static_index = -36;
  int thread_static_arrays = 8;
  int collectible_thread_static_handles = 16;
};

struct RuntimeLayout {
  int major = 0;
  Os os = Os::Linux;
  Arch arch = Arch::X64;
  unsigned pointer_size = 8;
  ObjectLayout object;
  GcLayout gc;
  SegmentLayout segment;
  ThreadLayout thread;
  MethodTableLayout method_table;
  EEClassLayout ee_class;
  ModuleLayout module;
  HandleLayout handle;
  StaticsLayout statics;
};

std::span<const RuntimeLayout> known_layouts();

}  // namespace heaproot
