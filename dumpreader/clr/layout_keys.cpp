#include "dumpreader/clr/layout_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

namespace heaproot {
namespace {

using KeyKind = LayoutKey::Kind;
constexpr bool kOptional = true;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `path` names a member.
#define HR_MEMBER(path) #path, [](RuntimeLayout& layout) -> LayoutKey::Member { return &layout.path; }

constexpr auto kLayoutKeys = std::to_array<LayoutKey>({
    {HR_MEMBER(object.minimum_size), KeyKind::Size},
    {HR_MEMBER(object.alignment), KeyKind::Alignment},
    {HR_MEMBER(object.large_alignment), KeyKind::Alignment},
    {HR_MEMBER(object.string_base_size), KeyKind::Size},
    {HR_MEMBER(object.array_elements), KeyKind::Size},
    {HR_MEMBER(gc.generation_size)},
    {HR_MEMBER(gc.generation_count)},
    {HR_MEMBER(gc.generation_table)},
    {HR_MEMBER(gc.max_generation)},
    {HR_MEMBER(gc.background_state)},
    {HR_MEMBER(gc.ephemeral_segment)},
    {HR_MEMBER(gc.alloc_allocated)},
    {HR_MEMBER(gc.finalize_queue)},
    {HR_MEMBER(gc.heap_count)},
    {HR_MEMBER(gc.heaps)},
    {HR_MEMBER(gc.structures_invalid)},
    {HR_MEMBER(gc.handle_table_map)},
    {HR_MEMBER(gc.heap_field_offsets)},
    {HR_MEMBER(gc.generation_field_offsets)},
    {HR_MEMBER(gc.newest_major_version), KeyKind::Byte},
    {HR_MEMBER(segment.allocated)},
    {HR_MEMBER(segment.committed)},
    {HR_MEMBER(segment.first_object)},
    {HR_MEMBER(segment.flags)},
    {HR_MEMBER(segment.next)},
    {HR_MEMBER(thread.first_link)},
    {HR_MEMBER(thread.link)},
    {HR_MEMBER(thread.links_to_threads), KeyKind::Flag},
    {HR_MEMBER(thread.os_id)},
    {HR_MEMBER(thread.stack_base)},
    {HR_MEMBER(thread.stack_limit), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(thread.allocation_holder)},
    {HR_MEMBER(thread.allocation_pointer)},
    {HR_MEMBER(thread.red_zone)},
    {HR_MEMBER(method_table.flags2)},
    {HR_MEMBER(method_table.virtual_count)},
    {HR_MEMBER(method_table.parent)},
    {HR_MEMBER(method_table.module)},
    {HR_MEMBER(method_table.ee_class)},
    {HR_MEMBER(method_table.per_instance_info)},
    {HR_MEMBER(method_table.size), KeyKind::Size},
    {HR_MEMBER(method_table.row_shift), KeyKind::Shift},
    {HR_MEMBER(method_table.collectible_flag), KeyKind::Bits},
    {HR_MEMBER(method_table.auxiliary_data), KeyKind::OffsetOrAbsent},
    {HR_MEMBER(method_table.auxiliary_loader_module)},
    {HR_MEMBER(ee_class.optional_fields)},
    {HR_MEMBER(ee_class.method_table)},
    {HR_MEMBER(ee_class.fields)},
    {HR_MEMBER(ee_class.counts_position), KeyKind::OffsetOrAbsent},
    {HR_MEMBER(ee_class.instance_field_count)},
    {HR_MEMBER(ee_class.static_field_count)},
    {HR_MEMBER(ee_class.field_size), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(module.assembly_list)},
    {HR_MEMBER(module.entry_to_module)},
    {HR_MEMBER(module.pe_image)},
    {HR_MEMBER(module.path), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(module.image_path)},
    {HR_MEMBER(module.loaded_layout)},
    {HR_MEMBER(module.flat_layout), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(module.image_base)},
    {HR_MEMBER(module.image_size)},
    {HR_MEMBER(module.image_flags)},
    {HR_MEMBER(module.type_def_map)},
    {HR_MEMBER(module.type_hash)},
    {HR_MEMBER(module.first_type_bucket), KeyKind::Byte},
    {HR_MEMBER(module.emitted_metadata)},
    {HR_MEMBER(module.emitted_bytes), KeyKind::OffsetOrAbsent},
    {HR_MEMBER(module.loader_allocator_handle)},
    {HR_MEMBER(module.pointer_target)},
    {HR_MEMBER(handle.first_segment)},
    {HR_MEMBER(handle.next_segment)},
    {HR_MEMBER(handle.free_masks)},
    {HR_MEMBER(handle.block_types)},
    {HR_MEMBER(handle.block_companions)},
    {HR_MEMBER(handle.handles)},
    {HR_MEMBER(handle.blocks_per_segment), KeyKind::Byte},
    {HR_MEMBER(handle.first_internal_type), KeyKind::Byte},
    {HR_MEMBER(handle.tails), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(handle.next_blocks), KeyKind::OffsetOrAbsent, kOptional},
    {HR_MEMBER(statics.scheme), KeyKind::Scheme},
    {HR_MEMBER(statics.thread_locals)},
    {HR_MEMBER(statics.domain_local_module), KeyKind::OffsetOrAbsent},
    {HR_MEMBER(statics.dynamic_classes)},
    {HR_MEMBER(statics.module_statics)},
    {HR_MEMBER(statics.module_index)},
    {HR_MEMBER(statics.dynamic_class_id)},
    {HR_MEMBER(statics.module_thread_statics)},
    {HR_MEMBER(statics.type_statics), KeyKind::SignedOffset},
    {HR_MEMBER(statics.thread_static_index), KeyKind::SignedOffset},
    {HR_MEMBER(statics.thread_static_arrays)},
    {HR_MEMBER(statics.collectible_thread_static_handles)},
});

#undef HR_MEMBER

constexpr int64_t kLargestOffset = 1 << 20;
constexpr size_t kLongestOffsetList = 8;

struct ValueRange {
  const char* noun;
  int64_t least;
  int64_t most;
};

ValueRange range_of(KeyKind kind) {
  switch (kind) {
    case KeyKind::Offset: return {"an offset", 0, kLargestOffset};
    case KeyKind::OffsetOrAbsent: return {"an offset (-1 for none)", kAbsent, kLargestOffset};
    case KeyKind::SignedOffset: return {"an offset", -kLargestOffset, kLargestOffset};
    case KeyKind::Size: return {"a size", 8, 1024};
    case KeyKind::Alignment: return {"a power of two", 4, 64};
    case KeyKind::Shift: return {"a count of bits", 0, 31};
    case KeyKind::Byte: return {"a number", 0, UINT8_MAX};
    case KeyKind::Bits: return {"a mask", 0, UINT32_MAX};
    case KeyKind::Flag:
    case KeyKind::Scheme: break;
  }
  return {"a choice", 0, 1};
}

template <typename Pointer>
constexpr bool kIsOffsetList = std::is_same_v<Pointer, std::vector<int>*>;

}  // namespace

bool LayoutKey::is_list() const {
  RuntimeLayout any;
  return std::holds_alternative<std::vector<int>*>(member(any));
}

LayoutValue LayoutKey::get(const RuntimeLayout& layout) const {
  RuntimeLayout copy = layout;
  return std::visit(
      []<typename Pointer>(Pointer value) -> LayoutValue {
        if constexpr (kIsOffsetList<Pointer>) {
          return {value->begin(), value->end()};
        } else {
          return {static_cast<int64_t>(*value)};
        }
      },
      member(copy));
}

bool LayoutKey::set(RuntimeLayout& layout, const LayoutValue& value) const {
  const ValueRange range = range_of(kind);
  if (is_list() ? value.size() > kLongestOffsetList : value.size() != 1) return false;
  for (const int64_t number : value) {
    if (number < range.least || number > range.most) return false;
    if (kind == Kind::Alignment && !std::has_single_bit(static_cast<uint64_t>(number))) return false;
  }
  std::visit(
      [&]<typename Pointer>(Pointer place) {
        if constexpr (kIsOffsetList<Pointer>) {
          place->clear();
          for (const int64_t number : value) place->push_back(static_cast<int>(number));
        } else {
          *place = static_cast<std::remove_pointer_t<Pointer>>(value.front());
        }
      },
      member(layout));
  return true;
}

std::string LayoutKey::requirement() const {
  if (kind == Kind::Flag) return "true or false";
  if (kind == Kind::Scheme) return R"("per_module" or "per_type")";
  const ValueRange range = range_of(kind);
  const std::string noun = is_list() ? fmt::format("a list of up to {} offsets", kLongestOffsetList) : range.noun;
  return fmt::format("{} from {} to {}", noun, range.least, range.most);
}

std::span<const LayoutKey> layout_keys() { return kLayoutKeys; }

const LayoutKey* layout_key_named(std::string_view name) {
  const auto found = std::ranges::find(kLayoutKeys, name, &LayoutKey::name);
  return found == kLayoutKeys.end() ? nullptr : &*found;
}

std::string layout_name(const RuntimeLayout& layout) {
  return fmt::format("{}-{}-{}", os_name(layout.os), arch_name(layout.arch), layout.major);
}

Result<const RuntimeLayout*> layout_named(std::string_view name) {
  std::vector<std::string> names;
  for (const RuntimeLayout& layout : known_layouts()) {
    if (names.emplace_back(layout_name(layout)) == name) return &layout;
  }
  return fail(ErrorCode::Usage, fmt::format("there is no table '{}', only {}", name, fmt::join(names, ", ")));
}

std::vector<std::string_view> differing_keys(const RuntimeLayout& one, const RuntimeLayout& other) {
  std::vector<std::string_view> names;
  for (const LayoutKey& key : kLayoutKeys) {
    if (key.get(one) != key.get(other)) names.push_back(key.name);
  }
  return names;
}

}  // namespace heaproot
