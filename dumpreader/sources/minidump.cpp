// Only the directory says which streams there are: writers set header flags for streams that they leave out.
#include "dumpreader/sources/minidump.h"

#include <algorithm>
#include <map>

#include "base/cursor.h"
#include "base/text.h"
#include "dumpreader/sources/windows_context.h"
#include "dumpreader/sources/windows_regions.h"

namespace heaproot {
namespace {

enum class StreamType : uint8_t {
  ThreadList = 3,
  ModuleList = 4,
  MemoryList = 5,
  Exception = 6,
  SystemInfo = 7,
  ThreadExList = 8,
  Memory64List = 9,
  MiscInfo = 15,
  MemoryInfoList = 16,
};

/// MINIDUMP_LOCATION_DESCRIPTOR.
struct Location {
  uint32_t size = 0;
  uint32_t offset = 0;
};

Arch arch_of_processor(uint16_t architecture) {
  switch (architecture) {
    case 0:
    case 10: return Arch::X86;  // The second is PROCESSOR_ARCHITECTURE_IA32_ON_WIN64.
    case 5: return Arch::Arm;
    case 9: return Arch::X64;
    case 12:
    case 0x8003: return Arch::Arm64;  // The second is Breakpad's.
    default: return Arch::Other;
  }
}

class MinidumpReader {
 public:
  explicit MinidumpReader(File file) : file_(std::move(file)) { target_.format = "minidump"; }

  Result<Target> read() && {
    HR_CHECK(read_directory());
    HR_CHECK(read_system());
    read_process_id();
    read_modules();
    read_exception();
    read_memory();
    read_regions();
    const std::vector<ThreadRecord> threads = read_thread_records();
    target_.memory = std::make_unique<FileAddressSpace>(std::move(file_), std::move(extents_));
    for (const ThreadRecord& thread : threads) {
      const auto registers = wow64_ ? read_wow64_context(thread.id, host_, thread.context, thread.teb, *target_.memory)
                                    : read_windows_context(thread.id, host_, thread.context);
      target_.threads.push_back(registers.value_or(NativeThread{thread.id}));
    }
    return std::move(target_);
  }

 private:
  static constexpr uint32_t kLargestRecord = 64 * kKiB;
  /// Enough for the general registers of any architecture.
  static constexpr uint32_t kContextStart = 512;

  struct ThreadRecord {
    uint32_t id = 0;
    Address teb = 0;
    std::vector<uint8_t> context;
  };

  void expect(FileOffset offset, Bytes size) {
    const FileOffset end = offset + std::min(size, UINT64_MAX - offset);
    if (size > 0 && end > file_.size()) target_.missing_bytes = std::max(target_.missing_bytes, end - file_.size());
  }

  /// Fewer bytes if the file ends first. Records may all point at the same bytes, so their sum is limited too.
  std::vector<uint8_t> bytes_at(FileOffset offset, Bytes size) {
    expect(offset, size);
    std::vector<uint8_t> bytes(std::min({size, allowance_, file_.size() - std::min(offset, file_.size())}));
    bytes.resize(file_.read(offset, bytes));
    allowance_ -= bytes.size();
    return bytes;
  }

  std::vector<uint8_t> record_at(Location location, uint32_t limit = kLargestRecord) {
    return location.offset == 0 ? std::vector<uint8_t>() : bytes_at(location.offset, std::min(location.size, limit));
  }

  std::vector<uint8_t> stream(StreamType type) { return record_at(streams_[static_cast<uint32_t>(type)], UINT32_MAX); }

  /// Calls `use` with a cursor over each whole record of a stream that starts with their count.
  template <typename Use>
  void for_each_record(StreamType type, size_t record_size, Use use) {
    const std::vector<uint8_t> bytes = stream(type);
    Cursor list(bytes);
    uint64_t left = list.u32();
    if (list.remaining() == left * record_size + 4) list.skip(4);  // Some writers align the records to 8 bytes.
    for (; left > 0 && list.fits(1, record_size); --left) use(Cursor(list.take(record_size)));
  }

  /// A 32-bit writer extends the sign of addresses from 2 GB up.
  Address address(uint64_t value) const {
    return host_ == Arch::X86 || host_ == Arch::Arm ? value & UINT32_MAX : value;
  }

  Status read_directory() {
    constexpr size_t kHeaderSize = 32;
    constexpr size_t kEntrySize = 12;
    constexpr uint16_t kVersion = 0xA793;
    const std::vector<uint8_t> header = bytes_at(0, kHeaderSize);
    if (header.size() < kHeaderSize)
      return fail(ErrorCode::Truncated, "the file is cut off inside its minidump header");
    if (Cursor(header, 4).u16() != kVersion) return fail(ErrorCode::UnknownFormat, "this minidump's header is damaged");
    const Bytes size = Bytes{Cursor(header, 8).u32()} * kEntrySize;
    const std::vector<uint8_t> directory = bytes_at(Cursor(header, 12).u32(), size);
    if (directory.size() < size) return fail(ErrorCode::Truncated, "the file is cut off inside its list of streams");
    for (Cursor entries(directory); entries.fits(1, kEntrySize);) {
      const uint32_t type = entries.u32();
      const auto location = entries.read<Location>();
      if (type != 0 && type <= UINT8_MAX) streams_.try_emplace(type, location);
      if (type != 0) expect(location.offset, location.size);
    }
    // The list of a full dump's memory is entered in the directory last.
    constexpr uint64_t kWithFullMemory = 2;
    const bool has_memory = streams_.contains(static_cast<uint32_t>(StreamType::Memory64List)) ||
                            streams_.contains(static_cast<uint32_t>(StreamType::MemoryList));
    if ((Cursor(header, 24).u64() & kWithFullMemory) != 0 && !has_memory) {
      return fail(ErrorCode::Truncated,
                  "this full dump has no list of its memory: its writer was stopped or ran out of disk");
    }
    return {};
  }

  Status read_system() {
    const std::vector<uint8_t> bytes = stream(StreamType::SystemInfo);
    Cursor system(bytes);
    host_ = arch_of_processor(system.u16());
    const uint32_t platform = system.seek(20).u32();
    if (!system.ok()) {
      return fail(target_.missing_bytes > 0 ? ErrorCode::Truncated : ErrorCode::Corrupt,
                  "this minidump lacks the stream that names its OS and processor");
    }
    // Breakpad and Crashpad write minidumps on other systems too.
    constexpr uint32_t kAppleFamily = 0x81;
    constexpr uint32_t kLinuxFamily = 0x82;
    if (platform >> 8 == kAppleFamily) return apple_dump_refusal();
    target_.os = platform >> 8 == kLinuxFamily ? Os::Linux : Os::Windows;
    target_.arch = host_;
    target_.pointer_size = host_ == Arch::X86 || host_ == Arch::Arm ? 4 : 8;
    return {};
  }

  void read_process_id() {
    const std::vector<uint8_t> bytes = stream(StreamType::MiscInfo);
    Cursor misc(bytes, 4);
    const bool is_valid = (misc.u32() & 1) != 0;
    if (const uint32_t pid = misc.u32(); is_valid && misc.ok()) target_.pid = pid;
  }

  void read_modules() {
    for_each_record(StreamType::ModuleList, 108, [&](Cursor record) {
      NativeModule module;
      const Address start = address(record.u64());
      module.pe_image_size = record.u32();
      module.range = {start, start + std::min<Bytes>(module.pe_image_size, UINT64_MAX - start)};
      module.pe_timestamp = record.skip(4).u32();
      const uint32_t name = record.u32();
      module.path = utf16_to_utf8(record_at({Cursor(record_at({4, name})).u32(), name == 0 ? 0 : name + 4}));
      module.codeview = record_at(record.seek(76).read<Location>());
      if (target_.modules.empty()) target_.executable = module.path;
      if (target_.pointer_size == 8 && ascii_lowercase(base_name(module.path)) == "wow64.dll") wow64_ = true;
      target_.modules.push_back(std::move(module));
    });
    std::ranges::sort(target_.modules, {}, [](const NativeModule& module) { return module.range.start; });
    if (wow64_) std::tie(target_.arch, target_.pointer_size) = std::pair(Arch::X86, 4U);
  }

  void read_exception() {
    constexpr uint32_t kBreakpoint = 0x80000003;
    constexpr uint32_t kAccessViolation = 0xC0000005;
    constexpr uint32_t kInPageError = 0xC0000006;
    const std::vector<uint8_t> bytes = stream(StreamType::Exception);
    Cursor record(bytes);
    Crash crash{.thread = record.u32()};
    crash.code = record.skip(4).u32();
    const Address raised_at = address(record.seek(24).u64());
    const uint32_t parameters = record.u32();
    if (parameters >= 2 && (crash.code == kAccessViolation || crash.code == kInPageError))
      crash.fault_address = address(record.seek(48).u64());
    const auto context = read_windows_context(0, host_, record_at(record.seek(160).read<Location>(), kContextStart));
    if (context || raised_at != 0) crash.instruction_pointer = context ? context->instruction_pointer : raised_at;
    // Tools that dump on request make up an empty exception, or a breakpoint at no address.
    if (record.ok() && crash.code != 0 && (crash.code != kBreakpoint || raised_at != 0)) target_.crash = crash;
  }

  void add_extent(Address start, Bytes size, FileOffset offset) {
    expect(offset, size);
    extents_.push_back({{start, start + std::min(size, UINT64_MAX - start)}, offset});
  }

  /// MINIDUMP_MEMORY_DESCRIPTOR. A stack's has no offset if its bytes are in the Memory64List.
  void add_descriptor(Cursor& record) {
    const Address start = address(record.u64());
    if (const auto location = record.read<Location>(); location.offset != 0)
      add_extent(start, location.size, location.offset);
  }

  void read_memory() {
    for_each_record(StreamType::MemoryList, 16, [&](Cursor record) { add_descriptor(record); });
    const std::vector<uint8_t> bytes = stream(StreamType::Memory64List);
    Cursor list(bytes);
    uint64_t left = list.u64();
    // The ranges' bytes follow each other from here on.
    for (FileOffset offset = list.u64(); left > 0 && list.fits(1, 16); --left) {
      const Address start = address(list.u64());
      const Bytes size = std::min(list.u64(), UINT64_MAX - offset);
      add_extent(start, size, offset);
      offset += size;
    }
  }

  void read_regions() {
    constexpr uint32_t kRecordSize = 48;
    const std::vector<uint8_t> bytes = stream(StreamType::MemoryInfoList);
    Cursor list(bytes);
    const uint32_t header_size = list.u32();
    const uint32_t record_size = std::max(list.u32(), kRecordSize);
    uint64_t left = list.u64();
    for (list.seek(header_size); left > 0 && list.fits(1, record_size); --left) {
      Cursor record(list.take(record_size));
      const Address start = address(record.u64());
      const AddressRange range{start, start + std::min(record.seek(24).u64(), UINT64_MAX - start)};
      const uint32_t state = record.u32();
      const uint32_t protect = record.u32();
      if (const auto region = windows_region(range, state, protect, record.u32())) target_.regions.push_back(*region);
    }
    target_.regions_are_committed = !target_.regions.empty();
    // Without that stream, a full dump's ranges are the regions, with unknown rights.
    if (target_.regions.empty() && streams_[static_cast<uint32_t>(StreamType::Memory64List)].size > 0) {
      for (const FileAddressSpace::Extent& extent : extents_) target_.regions.push_back({extent.range, true});
    }
    std::ranges::sort(target_.regions, {}, [](const MemoryRegion& region) { return region.range.start; });
  }

  std::vector<ThreadRecord> read_thread_records() {
    // In a full dump the offset of a stack is not to be trusted: it has 32 bits, and the file may need more.
    const bool lists_all_memory = streams_[static_cast<uint32_t>(StreamType::Memory64List)].size > 0;
    std::vector<ThreadRecord> threads;
    const auto add = [&](Cursor record) {
      ThreadRecord& thread = threads.emplace_back(ThreadRecord{record.u32()});
      thread.teb = address(record.seek(16).u64());
      if (!lists_all_memory) add_descriptor(record);
      thread.context = record_at(record.seek(40).read<Location>(), kContextStart);
    };
    for_each_record(StreamType::ThreadList, 48, add);
    if (threads.empty()) for_each_record(StreamType::ThreadExList, 64, add);
    return threads;
  }

  File file_;
  Bytes allowance_ = 512 * kMiB;
  std::map<uint32_t, Location> streams_;
  /// The architecture of the dump's contexts, which is not the process's under WOW64.
  Arch host_ = Arch::Other;
  bool wow64_ = false;
  std::vector<FileAddressSpace::Extent> extents_;
  Target target_;
};

}  // namespace

Result<Target> open_minidump(File file) { return MinidumpReader(std::move(file)).read(); }

tl::unexpected<Error> apple_dump_refusal() {
  return fail(ErrorCode::UnsupportedRuntime,
              "this is a dump from macOS or iOS; heaproot reads those of Linux and Windows",
              {{"Collect a .gcdump from the running process, which heaproot opens.", "dotnet-gcdump collect -p PID"},
               {"Or open the dump on macOS.", "dotnet-dump analyze DUMP"}});
}

}  // namespace heaproot
