#include "dumpreader/code/assembly_file.h"

#include <algorithm>
#include <utility>

#include "dumpreader/clr/module_image.h"

namespace heaproot {

std::optional<AssemblyFile> AssemblyFile::find(BinaryFinder& finder, const AssemblyLocation& location) {
  std::vector<std::string> paths = finder.candidates(location.path);
  // Marks fit other folders too, so only a known build can be sought by them.
  if (!location.build_id.empty()) std::ranges::move(find_marked_paths(location), std::back_inserter(paths));
  for (const std::string& path : paths) {
    std::optional<File> file = open_plain_file(path);
    if (!file) continue;
    const Bytes size = file->size();
    std::optional<AssemblyFile> found = parse(read_through(std::move(*file), location.offset_in_file), size);
    if (!found || (!location.build_id.empty() && location.build_id != build_id_text(found->metadata_))) continue;
    found->finder_ = &finder;
    found->path_ = path;
    return found;
  }
  return std::nullopt;
}

std::optional<AssemblyFile> AssemblyFile::parse(ImageReader file, Bytes size) {
  const std::optional<PeImage> headers = read_pe_image(file, false);
  if (!headers || headers->metadata_size > std::min(kLargestMetadata, size)) return std::nullopt;
  std::optional<Metadata> metadata =
      Metadata::parse(read_bytes(file, headers->metadata_in_file, headers->metadata_size));
  ImageReader image = as_loaded(std::move(file));
  if (!metadata || !image) return std::nullopt;
  return AssemblyFile(std::move(image), std::move(*metadata), size);
}

bool AssemblyFile::has_lines() {
  if (!std::exchange(pdb_was_sought_, true)) pdb_ = find_pdb();
  return pdb_.has_value();
}

std::optional<SourceLine> AssemblyFile::line_at(uint32_t method_row, uint32_t il_offset) {
  return has_lines() && pdb_ ? pdb_->line_at(method_row, il_offset) : std::nullopt;
}

std::optional<PortablePdb> AssemblyFile::find_pdb() const {
  if (const auto record = find_embedded_pdb(image_); record && record->size() <= std::min(kLargestPdb, size_))
    return PortablePdb::parse_embedded(read_bytes(image_, record->start, record->size()));
  const std::optional<PdbReference> reference = read_pdb_reference(image_, true);
  if (!reference || finder_ == nullptr) return std::nullopt;
  for (const File& file : finder_->files_beside(path_, reference->path)) {
    std::vector<uint8_t> bytes(file.size() <= kLargestPdb ? file.size() : 0);
    bytes.resize(file.read(0, bytes));
    std::optional<PortablePdb> pdb = PortablePdb::parse(std::move(bytes));
    if (pdb && std::ranges::equal(pdb->id(), reference->guid)) return pdb;
  }
  return std::nullopt;
}

}  // namespace heaproot
