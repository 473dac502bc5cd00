#include "dumpreader/stacks/precompiled_code.h"

#include <algorithm>

namespace heaproot {
namespace {

constexpr int kModuleWords = 256;
/// How far into a ReadyToRunInfo its description of the image lies at most, and its map.
constexpr int kImageWords = 12;
constexpr Bytes kReadyToRunInfoSize = 800;
constexpr uint64_t kMostBuckets = 1 << 20;

/// The part of a ReadyToRunInfo that describes an image has the image's layout first. Before it is a pointer to the
/// record itself, and after it one to that part. Returns the address of the second.
MaybeAddress find_image_part(MemoryReader& memory, Address record) {
  for (int index = 2; index < kImageWords; ++index) {
    const Address slot = record + Bytes{8} * index;
    const Address part = memory.pointer(slot).value_or(0);
    if (part > record && part < slot && memory.pointer(part, -8) == record) return slot;
  }
  return std::nullopt;
}

/// A HashMap's buckets: their count, and from the second on four keys and four halved values in each. Empty unless all
/// keys lie in `code`.
std::map<Address, Address> read_buckets(MemoryReader& memory, Address buckets, AddressRange code) {
  constexpr Address kDeleted = 1;
  const uint64_t count = memory.pointer(buckets).value_or(0);
  std::map<Address, Address> entries;
  for (uint64_t index = 1; count <= kMostBuckets && index <= count; ++index) {
    for (int slot = 0; slot < 4; ++slot) {
      const MaybeAddress key = memory.element(buckets + 64 * index, slot);
      if (!key || (*key > kDeleted && !code.contains(*key))) return {};
      if (*key > kDeleted) entries.emplace(*key, memory.element(buckets + 64 * index, 4 + slot).value_or(0) << 1);
    }
  }
  return entries;
}

}  // namespace

PrecompiledCode::PrecompiledCode(const Target& target, MemoryReader& memory, const Runtime& runtime,
                                 std::function<ImageReader(Address)> file_of)
    : modules_(target.modules),
      memory_(memory),
      layout_(*runtime.layout),
      described_(runtime.code->described),
      file_of_(std::move(file_of)) {
  if (described_) {
    for (const Address module : runtime.modules) {
      if (auto image = read_described_image(module, *described_)) images_.emplace(image->range.end, *image);
    }
    return;
  }
  // The core library is precompiled if anything is, and shows where a Module has the pointer.
  for (int index = 0; index < kModuleWords && images_.empty(); ++index) {
    if (!read_image(runtime.core_library, memory.element(runtime.core_library, index))) continue;
    for (const Address module : runtime.modules) {
      if (auto image = read_image(module, memory.element(module, index))) images_.emplace(image->range.end, *image);
    }
  }
}

std::optional<PrecompiledCode::Image> PrecompiledCode::read_image(Address module, MaybeAddress record) const {
  if (!record || memory_.pointer(record) != module) return std::nullopt;
  // The code of several assemblies may lie in one composite image, which has a record of its own.
  for (int index = 2; index < kImageWords; ++index) {
    const Address owner = memory_.element(record, index).value_or(0);
    const MaybeAddress slot = find_image_part(memory_, owner);
    if (!slot) continue;
    const MaybeAddress image_layout = memory_.follow(slot, {0, 0});
    const Address base = memory_.pointer(image_layout, layout_.module.image_base).value_or(0);
    const Address functions = memory_.element(slot, 1).value_or(0);
    const Bytes table_size = memory_.u32(slot, 16).value_or(0) * FunctionTable::entry_size(layout_.arch);
    Image image{{base, base + memory_.u32(image_layout, layout_.module.image_size).value_or(0)},
                module,
                owner,
                {functions - base, functions - base + table_size}};
    if (!image.range.contains(functions) || image.table.end > image.range.size()) return std::nullopt;
    if (layout_.major >= 8 && memory_.u32(slot, 32) != 0)
      image.first_cold = memory_.u32(memory_.element(slot, 3)).value_or(0);
    return image;
  }
  return std::nullopt;
}

std::optional<PrecompiledCode::Image> PrecompiledCode::read_described_image(Address module,
                                                                            const DescribedCode& at) const {
  const Address record = memory_.follow(module, {at.ready_to_run_info, at.composite_info}).value_or(0);
  const Address base = memory_.pointer(record, at.image_base).value_or(0);
  const Address functions = memory_.pointer(record, at.functions).value_or(0);
  const Bytes table_size = memory_.u32(record, at.function_count).value_or(0) * FunctionTable::entry_size(layout_.arch);
  // A composite image is not the module's own, so only its file's mapping tells how far it reaches.
  const auto mapped =
      std::ranges::find_if(modules_, [&](const NativeModule& one) { return one.range.contains(functions); });
  const ModuleLayout& own = layout_.module;
  const MaybeAddress own_image = memory_.pointer(memory_.follow(module, own.pe_image), own.loaded_layout);
  const Address end = memory_.pointer(own_image, own.image_base) == base
                          ? base + memory_.u32(own_image, own.image_size).value_or(0)
                      : mapped != modules_.end() ? mapped->range.end
                                                 : 0;
  if (base == 0 || functions < base || functions + table_size > end) return std::nullopt;
  Image image{{base, end}, module, record, {functions - base, functions - base + table_size}};
  if (memory_.u32(record, at.cold_part_count).value_or(0) != 0)
    image.first_cold = memory_.u32(memory_.pointer(record, at.cold_parts)).value_or(0);
  return image;
}

std::map<Address, Address> PrecompiledCode::read_entry_points(const Image& image) const {
  if (described_)
    return read_buckets(memory_, memory_.pointer(image.record, described_->entry_point_buckets).value_or(0),
                        image.range);
  for (const Address buckets : memory_.words({image.record, image.record + kReadyToRunInfoSize})) {
    if (auto entries = read_buckets(memory_, buckets, image.range); !entries.empty()) return entries;
  }
  return {};
}

PrecompiledCode::Image* PrecompiledCode::image_at(Address address) {
  const auto found = images_.upper_bound(address);
  return found != images_.end() && found->second.range.contains(address) ? &found->second : nullptr;
}

std::optional<ManagedCode> PrecompiledCode::find(Address address) {
  Image* image = image_at(address);
  if (image == nullptr) return std::nullopt;
  const Address base = image->range.start;
  if (!image->functions) {
    image->functions = open_function_table(memory_, layout_.arch, base, image->table, file_of_(image->module));
    image->methods = read_entry_points(*image);
  }
  const FunctionTable& functions = *image->functions;
  const std::optional<Function> function = functions.find(address - base);
  // A method that runs has been entered, and its handlers follow it. Its cold part does not, and stays unknown.
  const auto after = image->methods.upper_bound(address);
  if (!function || after == image->methods.begin()) return std::nullopt;
  if (image->first_cold && function->start >= functions.at(*image->first_cold).value_or(Function()).start)
    return std::nullopt;
  const auto& [start, method_desc] = *std::prev(after);
  return ManagedCode{method_desc, base, functions.image(), *function, start, 0, true};
}

}  // namespace heaproot
