// The headers that ELF cores and ELF images share, in both word sizes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "dumpreader/sources/target.h"

namespace heaproot::elf {

inline constexpr size_t kLargestHeader = 64;
inline constexpr uint16_t kCoreFile = 4;
inline constexpr uint32_t kLoadSegment = 1;
inline constexpr uint32_t kNoteSegment = 4;

struct Header {
  unsigned word_size = 8;
  uint16_t type = 0;
  uint16_t machine = 0;
  FileOffset program_headers = 0;
  FileOffset section_headers = 0;
  uint32_t program_header_count = 0;

  size_t program_header_size() const { return word_size == 8 ? 56 : 32; }
};

struct ProgramHeader {
  uint32_t type = 0;
  bool readable = false;
  bool writable = false;
  bool executable = false;
  FileOffset offset = 0;
  Address address = 0;
  Bytes file_size = 0;
  Bytes memory_size = 0;
};

struct Note {
  /// With its NUL.
  std::string_view name;
  uint32_t type = 0;
  ByteView content;
};

/// The general registers of a thread, as both NT_PRSTATUS and ptrace give them.
struct Machine {
  uint16_t number;
  Arch arch;
  unsigned register_count;
  unsigned stack_pointer;
  unsigned instruction_pointer;

  NativeThread read_thread(uint32_t id, Cursor& registers, unsigned word_size) const;
};

/// Null for an architecture that .NET does not run on.
const Machine* machine_of(const Header& header);

/// From a process's auxiliary vector, or 0.
Address entry_point(ByteView auxiliary_vector, unsigned word_size);

/// Nothing unless `bytes` start with a whole little-endian ELF header.
std::optional<Header> parse_header(ByteView bytes);

/// As many whole headers as `bytes` hold.
std::vector<ProgramHeader> parse_program_headers(const Header& header, ByteView bytes);

/// As many whole notes as `bytes` hold. They point into it.
std::vector<Note> parse_notes(ByteView bytes);

/// Where the image loaded at `base` keeps its global variables. Empty if its headers were not captured.
std::vector<AddressRange> writable_ranges(const AddressSpace& memory, Address base);

/// The GNU build id of the image loaded at `base`. Empty if it has none, or it was not captured.
std::vector<uint8_t> build_id(const AddressSpace& memory, Address base);

}  // namespace heaproot::elf
