#include "dumpreader/sources/elf_core.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"
#include "dumpreader/sources/elf.h"
#include "dumpreader/sources/elf_crash.h"

namespace heaproot {
namespace {

constexpr uint32_t kThreadStatusNote = 1;       // NT_PRSTATUS
constexpr uint32_t kProcessInfoNote = 3;        // NT_PRPSINFO
constexpr uint32_t kAuxiliaryNote = 6;          // NT_AUXV
constexpr uint32_t kFileNote = 0x46494C45;      // NT_FILE
constexpr uint32_t kSignalNote = 0x53494749;    // NT_SIGINFO
constexpr uint32_t kCountIsElsewhere = 0xFFFF;  // PN_XNUM
constexpr Bytes kLargestNotes = kGiB;

/// At most `size` bytes; fewer if the file ends first.
std::vector<uint8_t> read_part(const File& file, FileOffset offset, Bytes size) {
  std::vector<uint8_t> bytes(std::min(size, file.size() - std::min(offset, file.size())));
  bytes.resize(file.read(offset, bytes));
  return bytes;
}

class NoteReader {
 public:
  NoteReader(Target& target, const elf::Machine* machine)
      : target_(target), machine_(machine), word_(target.pointer_size) {}

  void read(ByteView notes) {
    for (const auto& [name, type, bytes] : elf::parse_notes(notes)) {
      if (!name.starts_with("CORE")) continue;
      const Cursor content(bytes);
      if (type == kThreadStatusNote) read_thread(content);
      if (type == kProcessInfoNote) read_process(content);
      if (type == kAuxiliaryNote) entry_point_ = elf::entry_point(bytes, word_);
      if (type == kFileNote) read_mappings(content);
      if (type == kSignalNote) read_signal(bytes);
    }
  }

  Address entry_point() const { return entry_point_; }
  const std::optional<elf::SignalledThread>& signalled() const { return signalled_; }

 private:
  void read_thread(Cursor cursor) {
    const bool has_signal_info = cursor.u32() != 0;
    const uint16_t signal = cursor.seek(12).u16();
    NativeThread thread{cursor.seek(16 + 2 * word_).u32()};
    if (machine_ != nullptr) thread = machine_->read_thread(thread.id, cursor.skip(12 + 8 * word_), word_);
    if (!cursor.ok()) return;
    if (signal != 0 && !signalled_) {
      // Only the kernel puts a thread before the process, and gdb leaves pr_info empty.
      using Writer = elf::SignalledThread::Writer;
      const Writer outsider = has_signal_info ? Writer::Createdump : Writer::Debugger;
      signalled_ = {thread, target_.pid ? outsider : Writer::Kernel, signal};
    }
    target_.threads.push_back(std::move(thread));
  }

  /// It belongs to the thread before it.
  void read_signal(ByteView bytes) {
    if (signalled_ && signalled_->thread.id == target_.threads.back().id)
      signalled_->info = elf::parse_signal_info(bytes, word_);
  }

  void read_process(Cursor cursor) {
    const uint32_t pid = cursor.seek(word_ == 8 ? 24 : 12).u32();
    if (cursor.ok()) target_.pid = pid;
  }

  void read_mappings(Cursor cursor) {
    const uint64_t count = cursor.sized(word_);
    const Bytes page_size = cursor.sized(word_);
    if (!cursor.fits(count, size_t{3} * word_)) return;
    Cursor ranges(cursor.take(count * 3 * word_));
    for (uint64_t index = 0; index < count; ++index) {
      FileMapping mapping;
      mapping.range.start = ranges.sized(word_);
      mapping.range.end = ranges.sized(word_);
      mapping.offset = ranges.sized(word_) * page_size;
      mapping.path = without_deleted_mark(cursor.c_string());
      if (!cursor.ok()) return;
      if (mapping.range.start < mapping.range.end) target_.mappings.push_back(std::move(mapping));
    }
  }

  Target& target_;
  const elf::Machine* machine_;
  unsigned word_;
  Address entry_point_ = 0;
  std::optional<elf::SignalledThread> signalled_;
};

Result<std::vector<elf::ProgramHeader>> read_program_headers(const File& file, const elf::Header& header) {
  uint64_t count = header.program_header_count;
  if (count == kCountIsElsewhere) {
    const auto section = read_part(file, header.section_headers, elf::kLargestHeader);
    Cursor cursor(section, header.word_size == 8 ? 44 : 28);
    count = cursor.u32();
    if (!cursor.ok()) return fail(ErrorCode::Truncated, "the file is cut off before its count of memory ranges");
  }
  const Bytes size = count * header.program_header_size();
  const auto table = read_part(file, header.program_headers, size);
  if (table.size() < size) {
    return fail(ErrorCode::Truncated,
                fmt::format("the file is cut off: its list of memory ranges needs {} bytes, and {} remain",
                            format_count(size), format_count(table.size())));
  }
  return elf::parse_program_headers(header, table);
}

}  // namespace

Result<Target> open_elf_core(File file) {
  const auto header = elf::parse_header(read_part(file, 0, elf::kLargestHeader));
  if (!header && file.size() < elf::kLargestHeader) {
    return fail(ErrorCode::Truncated, "the file is cut off inside its ELF header");
  }
  if (!header) return fail(ErrorCode::UnknownFormat, "this ELF file is big-endian, or its header is damaged");
  if (header->type != elf::kCoreFile) {
    return fail(ErrorCode::UnknownFormat, "this is an ELF program or library, not a dump of a process");
  }
  HR_TRY(segments, read_program_headers(file, *header));

  const elf::Machine* machine = elf::machine_of(*header);
  Target target;
  target.format = "elf_core";
  target.arch = machine != nullptr ? machine->arch : Arch::Other;
  target.pointer_size = header->word_size;

  NoteReader notes(target, machine);
  Bytes notes_allowance = kLargestNotes;
  std::vector<FileAddressSpace::Extent> extents;
  for (const elf::ProgramHeader& segment : segments) {
    if (segment.type == elf::kNoteSegment) {
      const auto bytes = read_part(file, segment.offset, std::min(segment.file_size, notes_allowance));
      notes_allowance -= bytes.size();
      notes.read(bytes);
    } else if (segment.type == elf::kLoadSegment) {
      extents.push_back({{segment.address, segment.address + segment.file_size}, segment.offset});
      if (segment.readable && segment.memory_size <= UINT64_MAX - segment.address)
        target.regions.push_back(
            {{segment.address, segment.address + segment.memory_size}, segment.writable, segment.executable});
    } else {
      continue;
    }
    const FileOffset end = segment.offset + segment.file_size;
    if (segment.file_size > 0 && end > file.size()) {
      target.missing_bytes = std::max(target.missing_bytes, end - file.size());
    }
  }

  std::ranges::sort(target.mappings, {}, [](const FileMapping& mapping) { return mapping.range.start; });
  std::ranges::sort(target.regions, {}, [](const MemoryRegion& region) { return region.range.start; });
  target.find_modules(notes.entry_point());
  target.memory = std::make_unique<FileAddressSpace>(std::move(file), std::move(extents));
  if (notes.signalled()) target.crash = elf::find_crash(target, *notes.signalled());
  return target;
}

}  // namespace heaproot
