// An assembly: its PE headers, its metadata, and the names that are made of it.
#include "dumpreader/clr/metadata.h"

#include "dumpreader/clr/pe_image.h"
#include "dumpreader/clr/type_names.h"
#include "dumpreader/sources/input_file.h"
#include "heapgraph/framework/known_assemblies.h"
#include "heapgraph/names.h"
#include "heapgraph/origin/source_roots.h"
#include "tests/fuzz/targets.h"

namespace heaproot::fuzz {
namespace {

void read_all_names(const Metadata& metadata) {
  constexpr uint32_t kMostRows = 300;
  const auto rows = [&](Metadata::Table table) { return std::min(metadata.row_counts()[table], kMostRows) + 1; };
  metadata.assembly_name();
  metadata.assembly_major_version();
  metadata.assembly_version();
  metadata.referenced_assemblies();
  is_microsoft_key(as_text(metadata.assembly_public_key().value_or(ByteView())));
  for (uint32_t row = 0; row <= rows(Metadata::kTypeDef); ++row) {
    const std::string name = source_definition_name(metadata, row).value_or("");
    short_type_name(name);
    without_arguments(name);
    metadata.is_interface(row);
    if (row < 8) metadata.method_names(row);
  }
  for (uint32_t row = 0; row <= rows(Metadata::kTypeRef); ++row) definition_name(metadata, Metadata::kTypeRef, row);
  for (uint32_t row = 0; row <= rows(Metadata::kField); ++row) {
    metadata.is_readonly_field(row);
    source_field_name(metadata.field_name(row).value_or(""));
    for (Cursor signature(metadata.field_signature(row)); signature.ok() && signature.remaining() > 0;)
      read_compressed(signature);
  }
}

/// A whole assembly, or its metadata alone.
bool run_metadata(ByteView input) {
  const ImageReader read = reader_of(input);
  read_pe_timestamp(read);
  read_pe_writable_sections(read);
  read_pe_image(read, true);
  for (const bool loaded : {false, true}) {
    if (const auto pdb = read_pdb_reference(read, loaded)) compare_source_roots(pdb->path, "/_/src/Shop/obj/Shop.pdb");
  }
  const std::optional<PeImage> image = read_pe_image(read, false);
  const ByteView bytes = input.subspan(std::min<size_t>(image ? image->metadata_in_file : 0, input.size()));
  std::vector<AddressRange> holes;
  if (input.size() % 4 == 1) holes.push_back({bytes.size() / 2, bytes.size() / 2 + bytes.size() / 8});
  const std::optional<Metadata> metadata = Metadata::parse({bytes.begin(), bytes.end()}, holes);
  if (metadata) read_all_names(*metadata);
  return metadata && metadata->assembly_name();
}

/// The small assemblies that lie in a committed dump.
std::vector<std::string> metadata_seeds() {
  const File dump = open_input_file(HEAPROOT_FIXTURES "/dumps/shop-before.core.zst", {}).value().file;
  std::vector<std::string> seeds;
  for (FileOffset page = 0; page < dump.size() && seeds.size() < 3; page += 4096) {
    const auto image = read_pe_image(
        [&](uint64_t offset, ByteBuffer out) { return dump.read(page + offset, out) == out.size(); }, false);
    if (!image || image->metadata_in_file + image->metadata_size > 64 * kKiB) continue;
    std::vector<uint8_t> bytes(align_up(image->metadata_in_file + image->metadata_size, 4));
    dump.read(page, bytes);
    if (as_text(bytes).substr(image->metadata_in_file).starts_with("BSJB")) seeds.emplace_back(as_text(bytes));
  }
  return seeds;
}

}  // namespace

Target metadata_target() { return {"metadata", run_metadata, metadata_seeds}; }

}  // namespace heaproot::fuzz
