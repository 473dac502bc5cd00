#include "dumpreader/clr/assemblies.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "dumpreader/clr/writable_metadata.h"

namespace heaproot {
namespace {

constexpr size_t kLongestPath = 4096;

struct CapturedBytes {
  std::vector<uint8_t> bytes;
  /// As offsets into `bytes`.
  std::vector<AddressRange> holes;
};

CapturedBytes read_captured(const AddressSpace& memory, Address start, Bytes size) {
  CapturedBytes result;
  const std::vector<AddressRange> parts = memory.captured({start, start + std::min(size, kLargestMetadata)});
  if (parts.empty() || size > kLargestMetadata) return {{}, {{0, size}}};
  result.bytes.resize(size);
  Bytes covered = 0;
  for (const AddressRange part : parts) {
    const Bytes offset = part.start - start;
    if (offset > covered) result.holes.push_back({covered, offset});
    covered = offset + memory.read(part.start, ByteBuffer(result.bytes).subspan(offset, part.size()));
  }
  if (covered < size) result.holes.push_back({covered, size});
  return result;
}

/// Whether the dump agrees with `expected` wherever it has the bytes.
bool agrees(const CapturedBytes& dumped, ByteView expected) {
  if (dumped.bytes.empty()) return true;
  std::vector<uint8_t> filled = dumped.bytes;
  for (const AddressRange hole : dumped.holes) {
    std::ranges::copy(expected.subspan(hole.start, hole.size()), ByteBuffer(filled).subspan(hole.start).begin());
  }
  return std::ranges::equal(filled, expected);
}

}  // namespace

struct Assemblies::Image {
  /// The runtime's PEImage.
  Address record = 0;
  Address base = 0;
  bool loaded_by_section = false;
  /// Not 0 in a single-file bundle.
  FileOffset offset_in_file = 0;
  ImageReader read;

  Address metadata_address(const PeImage& headers) const {
    return base + (loaded_by_section ? headers.metadata_when_loaded : headers.metadata_in_file);
  }
};

const Assembly& Assemblies::of(Address module) {
  if (const auto known = loaded_.find(module); known != loaded_.end()) return known->second;
  Assembly& assembly = loaded_[module] = load(module);
  if (assembly.metadata && !assembly.is_emitted) {
    const Address record = memory_.pointer(module, layout_.module.pe_image.front()).value_or(0);
    if (auto updated = read_updated_metadata(memory_, record, *assembly.metadata))
      assembly.metadata = std::move(updated);
  }
  if (const auto name = assembly.metadata ? assembly.metadata->assembly_name() : std::nullopt) assembly.name = *name;
  return assembly;
}

Assemblies::Image Assemblies::image_of(Address module) {
  const ModuleLayout& at = layout_.module;
  Image image{.record = memory_.follow(module, at.pe_image).value_or(0)};
  if (image.record == 0) return image;
  MaybeAddress image_layout = memory_.pointer(image.record, at.loaded_layout);
  if (!is_set(image_layout) && at.flat_layout != kAbsent) image_layout = memory_.pointer(image.record, at.flat_layout);
  image.base = memory_.pointer(image_layout, at.image_base).value_or(0);
  image.loaded_by_section = (memory_.u32(image_layout, at.image_flags).value_or(0) & 1) != 0;
  image.read = [this, base = image.base](uint64_t offset, ByteBuffer out) { return memory_.read(base + offset, out); };
  return image;
}

std::string Assemblies::path_of(Address module) {
  const ModuleLayout& at = layout_.module;
  if (at.path != kAbsent) return memory_.wide_string(memory_.pointer(module, at.path), kLongestPath);
  return memory_.wide_string(memory_.pointer(memory_.follow(module, at.pe_image), at.image_path), kLongestPath);
}

std::optional<PdbReference> Assemblies::pdb_of(Address module) {
  const Image image = image_of(module);
  if (image.record == 0) return std::nullopt;
  if (auto reference = read_pdb_reference(image.read, image.loaded_by_section)) return reference;
  const Assembly& assembly = of(module);
  const std::optional<File> file = open_plain_file(assembly.file);
  if (!file) return std::nullopt;
  return read_pdb_reference(
      [&](uint64_t offset, ByteBuffer out) { return file->read(assembly.offset_in_file + offset, out) == out.size(); },
      false);
}

AssemblyLocation Assemblies::location_of(Address module) {
  const Assembly& assembly = of(module);
  AssemblyLocation location = stored_at(module, image_of(module));
  if (assembly.metadata) location.build_id = build_id_text(*assembly.metadata);
  return location;
}

AssemblyLocation Assemblies::stored_at(Address module, const Image& image) {
  // The mapping names the bundle of a single-file app, where the recorded path names no file.
  const FileMapping* mapping = target_.mapping_at(image.base);
  if (mapping == nullptr) return {path_of(module)};
  return {mapping->path, mapping->offset + (image.base - mapping->range.start)};
}

Assembly Assemblies::load(Address module) {
  Image image = image_of(module);
  if (image.record == 0) return {"(dynamic assembly)", read_emitted(module), "", true};
  const std::string path = path_of(module);
  Assembly assembly{path.empty() ? "(assembly in memory)" : std::string(base_name(path))};
  if (assembly.name.ends_with(".dll")) assembly.name.resize(assembly.name.size() - 4);

  CapturedBytes dumped;
  if (const auto headers = read_pe_image(image.read, image.loaded_by_section)) {
    dumped = read_captured(memory_.space(), image.metadata_address(*headers), headers->metadata_size);
    if (dumped.holes.empty()) {
      assembly.metadata = Metadata::parse(std::move(dumped.bytes));
      return assembly;
    }
  }
  const AssemblyLocation location = stored_at(module, image);
  image.offset_in_file = location.offset_in_file;
  for (const std::string& candidate : finder_.candidates(location.path)) {
    assembly.metadata = read_from_file(image, candidate, assembly);
    if (assembly.metadata) return assembly;
  }
  assembly.metadata = Metadata::parse(std::move(dumped.bytes), std::move(dumped.holes));
  return assembly;
}

std::optional<Metadata> Assemblies::read_emitted(Address module) {
  const ModuleLayout& at = layout_.module;
  const MaybeAddress buffer = memory_.pointer(module, at.emitted_metadata);
  const auto size = memory_.u32(buffer);
  if (!buffer || !size) return std::nullopt;
  const Address start =
      at.emitted_bytes == kAbsent ? *buffer + 4 : memory_.pointer(buffer, at.emitted_bytes).value_or(0);
  CapturedBytes dumped = read_captured(memory_.space(), start, *size);
  return Metadata::parse(std::move(dumped.bytes), std::move(dumped.holes));
}

std::optional<Metadata> Assemblies::read_from_file(const Image& image, const std::string& path, Assembly& assembly) {
  const std::optional<File> file = open_plain_file(path);
  if (!file) return std::nullopt;
  assembly.rejected_file = path;
  const ImageReader read = [&](uint64_t offset, ByteBuffer out) {
    return file->read(image.offset_in_file + offset, out) == out.size();
  };
  const auto headers = read_pe_image(read, false);
  if (!headers || headers->metadata_size > std::min(kLargestMetadata, file->size())) return std::nullopt;
  std::vector<uint8_t> bytes(headers->metadata_size);
  if (!read(headers->metadata_in_file, bytes)) return std::nullopt;

  auto timestamp = read_pe_timestamp(image.read);
  // A minidump lists the timestamps of its modules even if it has none of their bytes.
  for (const NativeModule& module : target_.modules) {
    if (!timestamp && module.range.start == image.base && module.pe_timestamp != 0) timestamp = module.pe_timestamp;
  }
  if (timestamp && *timestamp != headers->timestamp) return std::nullopt;
  if (!agrees(read_captured(memory_.space(), image.metadata_address(*headers), bytes.size()), bytes))
    return std::nullopt;
  auto metadata = Metadata::parse(std::move(bytes));
  if (!metadata || (!timestamp && !runtime_parsed_the_same(image, *metadata))) return std::nullopt;
  assembly.rejected_file.clear();
  assembly.file = path;
  assembly.offset_in_file = image.offset_in_file;
  return metadata;
}

// Kernel and gcore dumps hold no byte of a read-only image. They do hold the runtime's parsed copy of its metadata
// header, which hangs off the PEImage: the row count of every table, and the size of the string heap.
bool Assemblies::runtime_parsed_the_same(const Image& image, const Metadata& metadata) {
  constexpr Bytes kImageRecordSize = 256;
  constexpr Bytes kImporterSize = 4096;
  constexpr size_t kTablesOfAssembly = 0x2D;
  const std::string_view counts(reinterpret_cast<const char*>(metadata.row_counts().data()),
                                kTablesOfAssembly * sizeof(uint32_t));
  for (const Address pointer : memory_.words({image.record, image.record + kImageRecordSize})) {
    std::vector<uint8_t> importer(kImporterSize);
    importer.resize(memory_.space().read(pointer, importer));
    const size_t position = as_text(importer).find(counts);
    if (position == std::string_view::npos) continue;
    for (Cursor cursor(importer, position + counts.size()); cursor.fits(1, 4);) {
      // The runtime trims the heap's padding.
      if (align_up(cursor.u32(), 4) == align_up(metadata.string_heap_size(), 4)) return true;
    }
  }
  return false;
}

void Assemblies::note_missing_name(const Assembly& assembly) {
  missing_.emplace(assembly.name, assembly.rejected_file);
}

std::optional<Warning> Assemblies::missing_names_warning() const {
  if (missing_.empty()) return std::nullopt;
  constexpr size_t kMostListed = 5;
  std::vector<std::string> listed;
  for (const auto& [name, rejected] : missing_) {
    if (listed.size() == kMostListed) {
      listed.push_back(fmt::format("and {} more", missing_.size() - kMostListed));
      break;
    }
    listed.push_back(rejected.empty() ? name : fmt::format("{} ({} is another build)", name, rejected));
  }
  return Warning{
      "missing_metadata",
      fmt::format("some types and fields are shown by number, because the dump lacks the metadata of {}",
                  fmt::join(listed, ", ")),
      true,
      {{"Pass --binaries DIR for the folders with the app's and the runtime's assemblies, or collect a full dump.",
        "dotnet-dump collect --type Full -p PID -o app.core"}}};
}

}  // namespace heaproot
