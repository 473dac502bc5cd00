#include "dumpreader/contracts/descriptor.h"

#include <algorithm>

#include "base/text.h"
#include "dumpreader/clr/module_image.h"
#include "dumpreader/clr/runtime.h"

namespace heaproot {
namespace {

constexpr std::string_view kDescriptorMagic("DNCCDAC\0", 8);
constexpr uint32_t kMostDescriptorPointers = 4096;
/// A runtime has its own, and one for each kind of GC.
constexpr size_t kMostDescriptors = 16;
constexpr Bytes kLargestRuntime = 64 * kMiB;

/// The record itself is among a module's variables. Its text and its pointers are constants, which a dump may lack.
class DescriptorReader {
 public:
  DescriptorReader(const Target& target, MemoryReader& memory, BinaryFinder& finder)
      : target_(target), memory_(memory), finder_(finder) {}

  const NativeModule* lacking = nullptr;

  /// After the magic come flags, the size of the text, the text, the count of pointers and the pointers.
  std::optional<ContractDescriptor> read(Address record) {
    const int64_t pointer = memory_.pointer_size();
    const uint32_t size = memory_.u32(record, 12).value_or(0);
    const Address text = memory_.pointer(record, 16).value_or(0);
    const uint32_t count = memory_.u32(record, 16 + pointer).value_or(0);
    const Address table = memory_.pointer(record, 24 + pointer).value_or(0);
    const auto module =
        std::ranges::find_if(target_.modules, [&](const NativeModule& one) { return one.range.contains(text); });
    if (module == target_.modules.end() || size > kLargestDescriptor || count > kMostDescriptorPointers)
      return std::nullopt;

    const Address base = module->range.start;
    const auto bytes = read_bytes(image_in_memory(memory_, base, file_of(*module)), text - base, size);
    std::vector<Address> pointers;
    for (uint32_t index = 0; index < count; ++index) {
      if (const MaybeAddress value = pointer_at(*module, table + index * pointer)) pointers.push_back(*value);
    }
    if (bytes.empty() || pointers.size() < count) {
      lacking = &*module;
      return std::nullopt;
    }
    return parse_descriptor(as_text(bytes), pointers);
  }

 private:
  const ImageReader& file_of(const NativeModule& module) {
    const auto [entry, fresh] = files_.try_emplace(&module);
    if (fresh) entry->second = open_module_file(target_, module, finder_);
    return entry->second;
  }

  /// On Linux, a page of pointers has been written to, so every dump with a heap has it.
  MaybeAddress pointer_at(const NativeModule& module, Address address) {
    if (const MaybeAddress value = memory_.pointer(address)) return value;
    const ImageReader& file = file_of(module);
    const MaybeAddress preferred = target_.os == Os::Windows && file ? read_pe_preferred_base(file) : std::nullopt;
    if (!preferred) return std::nullopt;
    const auto bytes = read_bytes(file, address - module.range.start, memory_.pointer_size());
    if (bytes.empty()) return std::nullopt;
    return Cursor(bytes).sized(bytes.size()) - *preferred + module.range.start;
  }

  const Target& target_;
  MemoryReader& memory_;
  BinaryFinder& finder_;
  std::map<const NativeModule*, ImageReader> files_;
};

std::optional<ContractDescriptor> descriptors_among(std::string_view bytes) {
  constexpr std::string_view kStart = R"({"version":)";
  ContractDescriptor merged;
  size_t at = 0;
  for (size_t count = 0; count < kMostDescriptors && (at = bytes.find(kStart, at)) != std::string_view::npos;
       ++count, ++at) {
    if (auto one = parse_descriptor(bytes.substr(at, bytes.find('\0', at) - at), {})) merged.merge(std::move(*one));
  }
  return merged.contracts.contains("Thread") ? std::optional(std::move(merged)) : std::nullopt;
}

}  // namespace

DescriptorSearch find_descriptor(const Target& target, MemoryReader& memory, const NativeModule& host,
                                 BinaryFinder& finder) {
  DescriptorReader reader(target, memory, finder);
  std::vector<Address> records = find_text(*target.memory, variables_of(target, memory, host), kDescriptorMagic);
  records.resize(std::min(records.size(), kMostDescriptors));
  for (const Address record : records) {
    std::optional<ContractDescriptor> descriptor = reader.read(record);
    if (!descriptor || !descriptor->contracts.contains("Thread")) continue;
    reader.lacking = nullptr;
    for (const auto& [name, variable] : descriptor->parts) {
      if (auto part = reader.read(memory.pointer(variable).value_or(0))) descriptor->merge(std::move(*part));
    }
    return {std::move(descriptor), reader.lacking};
  }
  return {std::nullopt, reader.lacking};
}

std::optional<ContractDescriptor> descriptor_in_file(const Target& target, const NativeModule& host,
                                                     BinaryFinder& finder) {
  if (const ImageReader image = open_module_file(target, host, finder)) {
    std::vector<uint8_t> bytes(std::min(host.range.size(), kLargestRuntime));
    // A page at a time, since there are gaps between its parts.
    constexpr size_t kPage = 4096;
    for (size_t at = 0; at + kPage <= bytes.size(); at += kPage) image(at, ByteBuffer(bytes).subspan(at, kPage));
    return descriptors_among(as_text(bytes));
  }
  // With the module's headers lost, only its folder can tell the build.
  const std::vector<File> files = finder.files_beside(host.path, base_name(host.path));
  const std::string version = shared_runtime_version(target);
  if (files.empty() || version.empty()) return std::nullopt;
  std::vector<uint8_t> bytes(std::min(files.back().size(), kLargestRuntime));
  bytes.resize(files.back().read(0, bytes));
  std::optional<ContractDescriptor> merged = descriptors_among(as_text(bytes));
  return merged && merged->strings["RuntimeProductVersionString"] == version ? merged : std::nullopt;
}

}  // namespace heaproot
