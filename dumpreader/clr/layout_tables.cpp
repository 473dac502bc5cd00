// A table has three parts: what a version decides, what the pointer size and COM interop decide, and one row of the
// offsets that move with the size of the platform's locks.
#include <algorithm>

#include "dumpreader/clr/layout.h"

namespace heaproot {
namespace {

/// For 64 bits without COM interop.
RuntimeLayout version_layout(int major) {
  RuntimeLayout layout{.major = major};
  layout.handle = {.next_segment = major < 10 ? 1992 : 1998,
                   .first_internal_type = major < 10 ? uint8_t{11} : uint8_t{12}};
  layout.module.first_type_bucket = major == 6 ? 0 : std::min(major - 5, 3);
  layout.module.pointer_target = major == 7 || major == 8 ? 8 : 16;
  if (major < 9) {
    layout.thread.allocation_pointer = 88;
    layout.method_table = {.row_shift = 16, .collectible_flag = 0x10000000};
    layout.ee_class = {.counts_position = 50, .instance_field_count = 0, .static_field_count = 8};
    layout.module.entry_to_module = {major == 6 ? 32 : 24};
    layout.module.emitted_bytes = 16;
    layout.statics.scheme = StaticsScheme::PerModule;
  } else {
    layout.thread.allocation_holder = {32};
    layout.thread.allocation_pointer = major == 9 ? 0 : 8;
    layout.method_table = {.row_shift = 8, .collectible_flag = 0x00200000, .auxiliary_data = 32};
    layout.ee_class = {.instance_field_count = 50, .static_field_count = 54};
    layout.module.entry_to_module = {0, 16};
  }
  return layout;
}

/// EEClass has two more pointers before its counts, and its optional fields three before the class id.
void add_com_interop(RuntimeLayout& layout) {
  EEClassLayout& ee_class = layout.ee_class;
  if (ee_class.counts_position != kAbsent) {
    ee_class.counts_position += 16;
  } else {
    ee_class.instance_field_count += 16;
    ee_class.static_field_count += 16;
  }
  layout.statics.dynamic_class_id += 24;
}

/// From the layout of 64-bit Windows.
void narrow_to_32_bits(RuntimeLayout& layout) {
  const bool has_auxiliary_data = layout.method_table.auxiliary_data != kAbsent;
  GcLayout& gc = layout.gc;
  SegmentLayout& segment = layout.segment;
  StaticsLayout& statics = layout.statics;
  EEClassLayout& ee_class = layout.ee_class;
  ModuleLayout& module = layout.module;
  // Nothing but pointers comes before these.
  for (int* offset : {&gc.generation_size,
                      &gc.generation_count,
                      &gc.generation_table,
                      &gc.max_generation,
                      &gc.background_state,
                      &gc.ephemeral_segment,
                      &gc.alloc_allocated,
                      &gc.finalize_queue,
                      &gc.heap_count,
                      &gc.heaps,
                      &gc.structures_invalid,
                      &gc.handle_table_map,
                      &gc.heap_field_offsets,
                      &gc.generation_field_offsets,
                      &segment.committed,
                      &segment.first_object,
                      &segment.flags,
                      &segment.next,
                      &ee_class.optional_fields,
                      &ee_class.method_table,
                      &ee_class.fields,
                      &module.image_base,
                      &module.image_size,
                      &module.pointer_target,
                      &module.entry_to_module.back(),
                      &layout.method_table.auxiliary_loader_module,
                      &statics.dynamic_classes,
                      &statics.module_statics,
                      &statics.module_index,
                      &statics.dynamic_class_id,
                      &statics.module_thread_statics,
                      &statics.type_statics}) {
    *offset /= 2;
  }
  layout.pointer_size = 4;
  layout.object = {
      .minimum_size = 12, .alignment = 4, .large_alignment = 8, .string_base_size = 14, .array_elements = 8};
  layout.method_table.module = 20;
  layout.method_table.ee_class = 28;
  layout.method_table.per_instance_info = 32;
  layout.method_table.size = 40;
  module.image_path = 12;
  module.image_flags = 12;
  statics.thread_static_index = -20;
  statics.collectible_thread_static_handles = 12;
  if (has_auxiliary_data) {
    layout.method_table.auxiliary_data = 24;
    layout.thread.allocation_holder = {20};
    ee_class.instance_field_count = 38;
    ee_class.static_field_count = 42;
  } else {
    layout.thread.allocation_pointer = 56;
    ee_class.counts_position = 38;
    module.emitted_bytes = 12;
  }
  // A segment of the handle table has twice as many blocks, and its header an entry for each.
  HandleLayout& handle = layout.handle;
  handle.next_segment += 1920;
  handle.free_masks *= 2;
  handle.block_types *= 2;
  handle.block_companions *= 2;
  handle.blocks_per_segment *= 2;
}

struct PlatformRow {
  int major;
  // ThreadStore and Thread.
  int first_link, link, os_id, stack_base, thread_locals;
  // AppDomain, Module and PEImage.
  int assembly_list, pe_assembly, loaded_layout, type_def_map, type_hash, emitted_metadata, domain_local_module;
  std::vector<int> loader_allocator_handle;
  /// With the built-in GC, then with the standalone one if that differs.
  std::vector<int> first_handle_segment;
};

struct PlatformRows {
  Os os;
  Arch arch;
  std::vector<PlatformRow> rows;
};

std::vector<PlatformRows> platform_rows() {
  // clang-format off
  return {
    {Os::Linux, Arch::X64, {  // Both glibc and musl.
      {10,  88, 112, 296, 120,  568,    576, 216, 128, 416,  600,  840, kAbsent,  {176, 752},    {56}},
      { 9, 160, 112, 296, 120,  928,   1824, 280, 120, 624,  808, 1120, kAbsent,  {248, 1128},   {48}},
      { 8, 160, 232, 424, 248, 1080,   2544, 272, 120, 752,  968, 1688,    1224,  {248, 976},    {48}},
      { 7, 160, 232, 424, 248, 1088,   2160, 264, 112, 752, 1000, 1688,    1224,  {248, 976},    {200, 96}},
      { 6, 160, 240, 432, 256, 1096,   2312,  16, 112, 648,  976, 1736,    1256,  {40, 64, 624}, {200}}}},
    {Os::Linux, Arch::Arm64, {
      {10,  88, 152, 336, 160,  608,    576, 216, 128, 416,  600,  840, kAbsent,  {176, 752},    {56}},
      { 9, 168, 152, 336, 160,  968,   1912, 288, 120, 648,  832, 1152, kAbsent,  {256, 1136},   {48}},
      { 8, 168, 272, 464, 288, 1120,   2656, 280, 120, 784, 1000, 1744,    1264,  {256, 984},    {48}},
      { 7, 184, 272, 464, 288, 1128,   2424, 288, 112, 848, 1096, 1856,    1344,  {272, 1000},   {224, 104}},
      { 6, 184, 280, 472, 296, 1136,   2600,  16, 112, 744, 1072, 1904,    1376,  {40, 64, 648}, {224}}}},
    {Os::Windows, Arch::X64, {
      {10,  64, 120, 304, 128,  592,    408, 192, 128, 344,  528,  744, kAbsent,  {152, 752},    {56}},
      { 9,  64, 120, 304, 128,  960,    776, 184, 120, 336,  520,  736, kAbsent,  {152, 1032},   {48}},
      { 8,  64, 248, 440, 264, 1120,   1208, 176, 120, 368,  584, 1016,     744,  {152, 880},    {48}},
      { 7,  64, 248, 440, 264, 1128,   1112, 168, 112, 368,  616, 1016,     744,  {152, 880},    {104, 96}},
      { 6,  64, 256, 448, 272, 1136,   1168,  16, 112, 264,  592, 1064,     776,  {40, 64, 528}, {104}}}},
    {Os::Windows, Arch::X86, {
      {10,  36,  92, 192,  96,  416,    232, 100, 100, 188,  280,  404, kAbsent,  {80, 396},     {52}},
      { 9,  36,  92, 192,  96,  564,    464,  96,  92, 184,  276,  400, kAbsent,  {80, 548},     {48}},
      { 8,  36, 176, 280, 184,  668,    720,  92,  92, 204,  312,  560,     404,  {80, 468},     {48}},
      { 7,  36, 176, 280, 184,  676,    652,  88,  84, 204,  328,  556,     400,  {80, 468},     {84}},
      { 6,  36, 180, 284, 188,  680,    684,   8,  80, 152,  316,  580,     416,  {24, 36, 284}, {84}}}},
  };
  // clang-format on
}

RuntimeLayout assemble_layout(Os os, Arch arch, const PlatformRow& row) {
  RuntimeLayout layout = version_layout(row.major);
  layout.os = os;
  layout.arch = arch;
  if (os == Os::Windows) add_com_interop(layout);
  if (arch == Arch::X86) narrow_to_32_bits(layout);
  if (os != Os::Linux || arch != Arch::X64) layout.thread.red_zone = 0;
  layout.thread.first_link = row.first_link;
  layout.thread.link = row.link;
  layout.thread.os_id = row.os_id;
  layout.thread.stack_base = row.stack_base;
  layout.statics.thread_locals = row.thread_locals;
  layout.statics.domain_local_module = row.domain_local_module;
  layout.module.assembly_list = row.assembly_list;
  layout.module.pe_image = {row.pe_assembly, static_cast<int>(layout.pointer_size)};
  layout.module.loaded_layout = row.loaded_layout;
  layout.module.type_def_map = row.type_def_map;
  layout.module.type_hash = row.type_hash;
  layout.module.emitted_metadata = row.emitted_metadata;
  layout.module.loader_allocator_handle = row.loader_allocator_handle;
  layout.handle.first_segment = row.first_handle_segment;
  return layout;
}

}  // namespace

std::span<const RuntimeLayout> known_layouts() {
  static const std::vector<RuntimeLayout> kLayouts = [] {
    std::vector<RuntimeLayout> layouts;
    for (const PlatformRows& platform : platform_rows()) {
      for (const PlatformRow& row : platform.rows) layouts.push_back(assemble_layout(platform.os, platform.arch, row));
    }
    return layouts;
  }();
  return kLayouts;
}

}  // namespace heaproot
