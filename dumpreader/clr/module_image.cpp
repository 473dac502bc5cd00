#include "dumpreader/clr/module_image.h"

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "dumpreader/sources/elf.h"

namespace heaproot {
namespace {

/// With its first byte at address 0. Null if it is no ELF file.
std::shared_ptr<AddressSpace> load_elf_file(File file) {
  std::vector<uint8_t> bytes(elf::kLargestHeader);
  bytes.resize(file.read(0, bytes));
  const std::optional<elf::Header> header = elf::parse_header(bytes);
  if (!header) return nullptr;
  bytes.resize(header->program_header_count * header->program_header_size());
  bytes.resize(file.read(header->program_headers, bytes));
  std::vector<FileAddressSpace::Extent> extents;
  std::optional<Address> base;
  for (const elf::ProgramHeader& segment : elf::parse_program_headers(*header, bytes)) {
    if (segment.type != elf::kLoadSegment) continue;
    if (!base) base = segment.address - segment.offset;
    extents.push_back({{segment.address - *base, segment.address - *base + segment.file_size}, segment.offset});
  }
  return std::make_shared<FileAddressSpace>(std::move(file), std::move(extents));
}

}  // namespace

ImageReader read_through(File file, FileOffset offset) {
  // Methods lie end to end, and each is a few bytes.
  constexpr size_t kWindowSize = 32 * kKiB;
  struct Window {
    File file;
    FileOffset start = 0;
    std::vector<uint8_t> bytes;
  };
  return [window = std::make_shared<Window>(Window{std::move(file)}), offset](uint64_t at, ByteBuffer out) {
    const FileOffset start = offset + at;
    if (out.size() > kWindowSize) return window->file.read(start, out) == out.size();
    if (start < window->start || start - window->start > window->bytes.size() ||
        out.size() > window->bytes.size() - (start - window->start)) {
      window->start = start;
      window->bytes.resize(kWindowSize);
      window->bytes.resize(window->file.read(start, window->bytes));
    }
    const ByteView bytes = Cursor(window->bytes, start - window->start).take(out.size());
    std::ranges::copy(bytes, out.begin());
    return bytes.size() == out.size();
  };
}

ImageReader open_module_file(const Target& target, const NativeModule& module, BinaryFinder& finder) {
  const bool is_elf = target.os == Os::Linux;
  const std::vector<uint8_t> build =
      is_elf ? elf::build_id(*target.memory, module.range.start) : std::vector<uint8_t>();
  for (File& file : finder.files_beside(module.path, base_name(module.path))) {
    if (!is_elf) {
      ImageReader reader = as_loaded(read_through(std::move(file), 0));
      if (reader && read_pe_timestamp(reader) == module.pe_timestamp) return reader;
    } else if (auto image = load_elf_file(std::move(file));
               image && !build.empty() && elf::build_id(*image, 0) == build) {
      return [image](uint64_t offset, ByteBuffer out) { return image->read(offset, out) == out.size(); };
    }
  }
  return {};
}

ImageReader image_in_memory(MemoryReader& memory, Address base, ImageReader file) {
  return [&memory, base, file = std::move(file)](uint64_t offset, ByteBuffer out) {
    return memory.read(base + offset, out) || (file && file(offset, out));
  };
}

}  // namespace heaproot
