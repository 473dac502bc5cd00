// Finds the metadata in an assembly and the variables in a library, in memory or on disk.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/units.h"

namespace heaproot {

/// Reads all of `out` from an offset into the image, or fails.
using ImageReader = std::function<bool(uint64_t offset, ByteBuffer out)>;

struct PeImage {
  /// A hash of the contents, in a deterministic build.
  uint32_t timestamp = 0;
  Bytes metadata_size = 0;
  /// From the image's start, when it is laid out as a file and when it is loaded by section.
  uint64_t metadata_in_file = 0;
  uint64_t metadata_when_loaded = 0;
};

/// The timestamp alone, for which the first page is enough.
std::optional<uint32_t> read_pe_timestamp(const ImageReader& read);

/// The address that the pointers in its file count from.
std::optional<Address> read_pe_preferred_base(const ImageReader& read);

/// `loaded` says whether `read` sees the image laid out by section.
std::optional<PeImage> read_pe_image(const ImageReader& read, bool loaded);

/// The PDB that the compiler wrote with an assembly.
struct PdbReference {
  std::array<uint8_t, 16> guid{};
  /// On the machine that built it.
  std::string path;
};

/// From the debug directory, of which it reads at most 16 entries and 4 KiB of each.
std::optional<PdbReference> read_pdb_reference(const ImageReader& read, bool loaded);

/// Where the PDB that is embedded in a loaded image lies, still compressed.
std::optional<AddressRange> find_embedded_pdb(const ImageReader& read);

/// Where a loaded image has the table of its functions, for unwinding.
std::optional<AddressRange> find_function_table(const ImageReader& read);

/// Where a loaded ReadyToRun image has the section of that type.
std::optional<AddressRange> find_ready_to_run_section(const ImageReader& read, uint32_t type);

/// Reads a file as though it were loaded by section. Empty if it is no PE file.
ImageReader as_loaded(ImageReader file);

/// Empty on failure, which then fails a cursor over it.
std::vector<uint8_t> read_bytes(const ImageReader& read, uint64_t offset, size_t size);

/// The writable sections, as offsets into the loaded image. Empty if its headers cannot be read.
std::vector<AddressRange> read_pe_writable_sections(const ImageReader& read);

}  // namespace heaproot
