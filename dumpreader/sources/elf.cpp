#include "dumpreader/sources/elf.h"

#include <algorithm>
#include <array>

#include "base/cursor.h"

namespace heaproot::elf {
namespace {

/// The program headers of the image loaded at `base`, with the addresses that they got.
std::vector<ProgramHeader> loaded_segments(const AddressSpace& memory, Address base) {
  std::array<uint8_t, kLargestHeader> start{};
  const auto header = parse_header(ByteView(start).first(memory.read(base, start)));
  if (!header) return {};
  std::vector<uint8_t> table(header->program_header_count * header->program_header_size());
  table.resize(memory.read(base + header->program_headers, table));

  std::vector<ProgramHeader> segments = parse_program_headers(*header, table);
  const auto first = std::ranges::find(segments, kLoadSegment, &ProgramHeader::type);
  if (first == segments.end()) return {};
  const Address bias = base - (first->address - first->offset);
  for (ProgramHeader& segment : segments) segment.address += bias;
  return segments;
}

}  // namespace

NativeThread Machine::read_thread(uint32_t id, Cursor& registers, unsigned word_size) const {
  NativeThread thread{id};
  for (unsigned index = 0; index < register_count; ++index) thread.registers.push_back(registers.sized(word_size));
  thread.stack_pointer = thread.registers[stack_pointer];
  thread.instruction_pointer = thread.registers[instruction_pointer];
  return thread;
}

const Machine* machine_of(const Header& header) {
  static constexpr std::array kMachines = {
      Machine{62, Arch::X64, 27, 19, 16},
      Machine{3, Arch::X86, 17, 15, 12},
      Machine{183, Arch::Arm64, 34, 31, 32},
      Machine{40, Arch::Arm, 18, 13, 15},
  };
  const auto* machine = std::ranges::find(kMachines, header.machine, &Machine::number);
  return machine == kMachines.end() ? nullptr : machine;
}

Address entry_point(ByteView auxiliary_vector, unsigned word_size) {
  constexpr uint64_t kEntryPointKey = 9;  // AT_ENTRY
  for (Cursor cursor(auxiliary_vector); cursor.fits(2, word_size); cursor.skip(word_size)) {
    if (cursor.sized(word_size) == kEntryPointKey) return cursor.sized(word_size);
  }
  return 0;
}

std::optional<Header> parse_header(ByteView bytes) {
  Cursor cursor(bytes);
  if (as_text(cursor.take(4)) != "\177ELF") return std::nullopt;
  const uint8_t word_class = cursor.u8();
  const bool little_endian = cursor.u8() == 1;
  if (!little_endian || (word_class != 1 && word_class != 2)) return std::nullopt;

  Header header;
  header.word_size = word_class * 4;
  header.type = cursor.seek(16).u16();
  header.machine = cursor.u16();
  header.program_headers = cursor.skip(4 + header.word_size).sized(header.word_size);
  header.section_headers = cursor.sized(header.word_size);
  header.program_header_count = cursor.skip(8).u16();
  return cursor.ok() ? std::optional(header) : std::nullopt;
}

std::vector<ProgramHeader> parse_program_headers(const Header& header, ByteView bytes) {
  const unsigned word = header.word_size;
  std::vector<ProgramHeader> headers;
  for (Cursor table(bytes); table.fits(1, header.program_header_size());) {
    Cursor cursor(table.take(header.program_header_size()));
    ProgramHeader& entry = headers.emplace_back();
    entry.type = cursor.u32();
    entry.offset = cursor.seek(word).sized(word);
    entry.address = cursor.sized(word);
    entry.file_size = cursor.skip(word).sized(word);
    entry.memory_size = cursor.sized(word);
    const uint32_t rights = cursor.seek(word == 8 ? 4 : 24).u32();
    entry.readable = (rights & 4) != 0;
    entry.writable = (rights & 2) != 0;
    entry.executable = (rights & 1) != 0;
  }
  return headers;
}

std::vector<Note> parse_notes(ByteView bytes) {
  std::vector<Note> notes;
  for (Cursor cursor(bytes); cursor.remaining() > 0;) {
    const uint32_t name_size = cursor.u32();
    const uint32_t content_size = cursor.u32();
    const uint32_t type = cursor.u32();
    const Note note{as_text(cursor.take(name_size)), type, cursor.align(4).take(content_size)};
    // Padding reads as notes without a name.
    if (cursor.align(4).ok() && name_size > 0) notes.push_back(note);
  }
  return notes;
}

std::vector<AddressRange> writable_ranges(const AddressSpace& memory, Address base) {
  std::vector<AddressRange> ranges;
  for (const ProgramHeader& segment : loaded_segments(memory, base)) {
    if (segment.type == kLoadSegment && segment.writable)
      ranges.push_back({segment.address, segment.address + segment.memory_size});
  }
  return ranges;
}

std::vector<uint8_t> build_id(const AddressSpace& memory, Address base) {
  constexpr uint32_t kBuildIdNote = 3;  // NT_GNU_BUILD_ID
  constexpr Bytes kLargestImageNotes = 4 * kKiB;
  for (const ProgramHeader& segment : loaded_segments(memory, base)) {
    if (segment.type != kNoteSegment) continue;
    std::vector<uint8_t> bytes(std::min(segment.file_size, kLargestImageNotes));
    bytes.resize(memory.read(segment.address, bytes));
    for (const Note& note : parse_notes(bytes)) {
      if (note.type == kBuildIdNote && note.name.starts_with("GNU")) return {note.content.begin(), note.content.end()};
    }
  }
  return {};
}

}  // namespace heaproot::elf
