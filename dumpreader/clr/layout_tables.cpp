// Each table starts from the one before it and lists what moved.
#include "dumpreader/clr/layout.h"

namespace heaproot {
namespace {

RuntimeLayout linux_x64_6() {
  RuntimeLayout layout{.major = 6};
  layout.thread = {.first_link = 160, .link = 240, .os_id = 432, .stack_base = 256, .allocation_pointer = 88};
  layout.method_table = {.row_shift = 16, .collectible_flag = 0x10000000};
  layout.ee_class = {.counts_position = 50, .instance_field_count = 0, .static_field_count = 8};
  layout.module = {.assembly_list = 2312,
                   .entry_to_module = {32},
                   .pe_image = {16, 8},
                   .loaded_layout = 112,
                   .type_def_map = 648,
                   .type_hash = 976,
                   .first_type_bucket = 0,
                   .emitted_metadata = 1736,
                   .emitted_bytes = 16,
                   .loader_allocator_handle = {40, 64, 624},
                   .pointer_target = 16};
  layout.handle = {.first_segment = {200}, .next_segment = 1992, .first_internal_type = 11};
  layout.statics = {.scheme = StaticsScheme::PerModule, .thread_locals = 1096, .domain_local_module = 1256};
  return layout;
}

RuntimeLayout linux_x64_7() {
  RuntimeLayout layout = linux_x64_6();
  layout.major = 7;
  layout.thread.link = 232;
  layout.thread.os_id = 424;
  layout.thread.stack_base = 248;
  layout.module.assembly_list = 2160;
  layout.module.entry_to_module = {24};
  layout.module.pe_image = {264, 8};
  layout.module.type_def_map = 752;
  layout.module.type_hash = 1000;
  layout.module.first_type_bucket = 2;
  layout.module.emitted_metadata = 1688;
  layout.module.loader_allocator_handle = {248, 976};
  layout.module.pointer_target = 8;
  layout.handle.first_segment = {200, 96};
  layout.statics.thread_locals = 1088;
  layout.statics.domain_local_module = 1224;
  return layout;
}

RuntimeLayout linux_x64_8() {
  RuntimeLayout layout = linux_x64_7();
  layout.major = 8;
  layout.module.assembly_list = 2544;
  layout.module.pe_image = {272, 8};
  layout.module.loaded_layout = 120;
  layout.module.type_hash = 968;
  layout.module.first_type_bucket = 3;
  layout.handle.first_segment = {48};
  layout.statics.thread_locals = 1080;
  return layout;
}

RuntimeLayout linux_x64_9() {
  RuntimeLayout layout = linux_x64_8();
  layout.major = 9;
  layout.thread = {.first_link = 160, .link = 112, .os_id = 296, .stack_base = 120, .allocation_holder = {32}};
  layout.method_table = {.row_shift = 8, .collectible_flag = 0x00200000, .auxiliary_data = 32};
  layout.ee_class = {.instance_field_count = 50, .static_field_count = 54};
  layout.module = {.assembly_list = 1824,
                   .entry_to_module = {0, 16},
                   .pe_image = {280, 8},
                   .loaded_layout = 120,
                   .type_def_map = 624,
                   .type_hash = 808,
                   .first_type_bucket = 3,
                   .emitted_metadata = 1120,
                   .loader_allocator_handle = {248, 1128},
                   .pointer_target = 16};
  layout.statics = {.scheme = StaticsScheme::PerType, .thread_locals = 928};
  return layout;
}

RuntimeLayout linux_x64_10() {
  RuntimeLayout layout = linux_x64_9();
  layout.major = 10;
  layout.thread.first_link = 88;
  layout.thread.allocation_pointer = 8;
  layout.module.assembly_list = 576;
  layout.module.pe_image = {216, 8};
  layout.module.loaded_layout = 128;
  layout.module.type_def_map = 416;
  layout.module.type_hash = 600;
  layout.module.emitted_metadata = 840;
  layout.module.loader_allocator_handle = {176, 752};
  layout.handle = {.first_segment = {56}, .next_segment = 1998, .first_internal_type = 12};
  layout.statics.thread_locals = 568;
  return layout;
}

}  // namespace

std::span<const RuntimeLayout> known_layouts() {
  static const std::vector<RuntimeLayout> kLayouts = {linux_x64_10(), linux_x64_9(), linux_x64_8(), linux_x64_7(),
                                                      linux_x64_6()};
  return kLayouts;
}

}  // namespace heaproot
